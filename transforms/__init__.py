"""The stages of the pipeline, each a plain function in a thin Beam transform."""

import logging

# Importing Beam without its gcp extra warns of BigQuery, which nothing here uses.
logging.getLogger().addFilter(lambda record: not str(record.msg).startswith("apitools not found"))
