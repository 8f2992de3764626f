"""The private folder that holds all of a site's state."""

import os
import secrets
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NoReturn

CHECKOUT = Path(__file__).resolve().parents[2]
IS_CHECKOUT = (CHECKOUT / "manage.py").exists()
# What SQLite needs beside its file, to open it at all.
PROBE_BYTES = 64 * 1024


def default_location() -> Path:
    if IS_CHECKOUT:
        return CHECKOUT / "data"
    return Path(os.environ.get("XDG_DATA_HOME") or "~/.local/share") / "treesight"


def create(location: str | Path) -> Path:
    folder = Path(location).expanduser().resolve()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        _refuse(folder, error)
    if not (folder / "secret-key").exists():
        # A mounted volume may belong to another user, who then decides who reads it.
        with suppress(OSError):
            folder.chmod(0o700)
    return folder


def write_fault(folder: Path) -> OSError | None:
    """Only a real write tells: the disk may be full or read-only, or the folder somebody else's."""
    try:
        with tempfile.TemporaryFile(dir=folder) as probe:
            probe.write(bytes(PROBE_BYTES))
    except OSError as error:
        return error
    return None


def require_writable(folder: Path) -> None:
    if fault := write_fault(folder):
        _refuse(folder, fault)


def _refuse(folder: Path, error: OSError) -> NoReturn:
    sys.exit(f"Treesight cannot write to its data folder, {folder}: {error.strerror}.")


def secret_key(folder: Path) -> str:
    """Made on first use. Of two processes that start at once, both end up with the same key."""
    path = folder / "secret-key"
    if not path.exists():
        require_writable(folder)
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            path.hardlink_to(draft.name)
    return path.read_text()


def replace_secret_key(folder: Path, key: str) -> None:
    with replacing(folder / "secret-key") as file:
        file.write(key.encode())


@contextmanager
def replacing(path: Path, prefix: str = "tmp", suffix: str = "", durable: bool = False) -> Iterator[BinaryIO]:
    """Writes a draft that only its owner can read, then renames it, so `path` is whole or as it was.

    A `durable` file also outlasts a power cut.
    """
    descriptor, draft = tempfile.mkstemp(suffix, prefix, path.parent)
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
