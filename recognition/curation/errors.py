class CurationError(Exception):
    """Nothing was changed. Its text is for users."""
