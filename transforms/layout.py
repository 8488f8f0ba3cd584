"""The names in a result folder. Apart from output.py, so that reading one needs no Beam."""

import re

FORMAT = "ontobeam-run"
FORMAT_VERSION = 1
MANIFEST = "manifest.json"
TABLE_FILE = re.compile(r"part-[0-9a-f]{12}-\d+-of-\d+\.parquet")
