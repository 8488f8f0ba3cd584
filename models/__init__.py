"""Models of strings and spans: the tagger, the encoder, the re-ranker and their training."""
