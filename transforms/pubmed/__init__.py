"""PubMed's servers: E-utilities, and NLM's baseline and update files."""
