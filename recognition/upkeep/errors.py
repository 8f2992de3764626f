class UpkeepError(Exception):
    """Its text is for admins."""
