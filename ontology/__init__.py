"""Concepts, the readers of vocabularies, their catalog, and the index of names."""
