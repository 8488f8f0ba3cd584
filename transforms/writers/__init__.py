"""One writer for each export format. Each returns a count of what its format made it change."""
