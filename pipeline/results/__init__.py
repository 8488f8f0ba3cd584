"""Reads a run or a refreshed corpus: `evidence`, `query` and `export`."""
