"""The private folder that holds all of a site's state."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
IS_CHECKOUT = (CHECKOUT / "manage.py").exists()


def default_location() -> Path:
    if IS_CHECKOUT:
        return CHECKOUT / "data"
    return Path(os.environ.get("XDG_DATA_HOME") or "~/.local/share") / "treesight"


def create(location: str | Path) -> Path:
    folder = Path(location).expanduser().resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not (folder / "secret-key").exists():
        # A mounted volume may belong to another user, who then decides who reads it.
        with suppress(PermissionError):
            folder.chmod(0o700)
    return folder


def secret_key(folder: Path) -> str:
    """Made on first use. Of two processes that start at once, both end up with the same key."""
    path = folder / "secret-key"
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            path.hardlink_to(draft.name)
    return path.read_text()


def replace_secret_key(folder: Path, key: str) -> None:
    descriptor, draft = tempfile.mkstemp(dir=folder)
    with os.fdopen(descriptor, "w") as file:
        file.write(key)
    Path(draft).replace(folder / "secret-key")
