from recognition.errors import UserError


class VersionError(UserError):
    """A request about training or versions that is refused. Its text is for users."""
