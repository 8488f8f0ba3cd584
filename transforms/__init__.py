"""The stages of the pipeline, each a plain function in a thin Beam transform."""

import sys

from ontobeam.transforms.released import ReleasedNames

sys.meta_path.insert(0, ReleasedNames())
