class TeamError(Exception):
    """Its text is for users."""
