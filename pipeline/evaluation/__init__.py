"""Scores a profile on annotated corpora, through the pipeline's own stages."""
