class VocabularyError(Exception):
    """A vocabulary or its index can't be used. The message is for the user."""
