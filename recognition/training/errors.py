from recognition.errors import UserError


class VersionError(UserError):
    """A refused request about training or versions."""
