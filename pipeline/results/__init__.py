"""Reads a run or a refreshed corpus: `query` and `export`."""
