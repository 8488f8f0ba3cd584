"""What needs only the text: short forms, composites, spans, and finding names."""
