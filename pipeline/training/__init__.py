"""`train`: turns corpora and vocabularies into models and profiles."""
