"""The base of every error whose text is written for users."""


class UserError(Exception):
    """Each door (page, API, command, job) shows its text as it is, and keeps no traceback."""
