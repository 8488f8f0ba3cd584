class ModelError(Exception):
    """A profile, model or device can't be used. The message is for the user."""
