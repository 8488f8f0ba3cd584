"""Where results are kept: their layout, their tables, and how they are committed."""
