"""One reader for each vocabulary format."""
