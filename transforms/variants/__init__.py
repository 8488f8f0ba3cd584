"""Variants: their spellings, their normal form, and the gene that a text gives them."""
