"""Tells the server's own trouble from a fault of the file that it was reading."""

import errno

NOT_THE_FILES_FAULT = frozenset(
    {errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EMFILE, errno.ENFILE, errno.ENOMEM}
)


class Outage(Exception):
    """The storage is away. It is no `OSError`, which readers blame on the file. Its text is for users."""


def raise_if_outage(error: Exception) -> None:
    """Call before blaming a file. An import that goes on without it ends by deleting the upload."""
    if isinstance(error, Outage | MemoryError) or getattr(error, "errno", None) in NOT_THE_FILES_FAULT:
        raise error
