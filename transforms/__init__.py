"""The stages of the pipeline, each a plain function in a thin Beam transform."""
