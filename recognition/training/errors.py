class VersionError(Exception):
    """A request about training or versions that is refused. Its text is for users."""
