"""A folder's manifest is written last, and lists each file's checksum: with it, the folder is whole."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from recognition.vision.errors import ModelError

NAME = "manifest.json"
MODEL_FORMAT = 2


def seal(folder: Path, parts: Iterable[str], **content: Any) -> None:
    files = sorted(path for part in parts for path in (folder / part).rglob("*") if path.is_file())
    checksums = {path.relative_to(folder).as_posix(): _checksum(path) for path in files}
    draft = folder / f"{NAME}.draft"
    draft.write_text(
        json.dumps({"format": MODEL_FORMAT, **content, "files": checksums}, indent=1), encoding="utf-8"
    )
    draft.replace(folder / NAME)


def read(folder: Path) -> dict[str, Any]:
    """The manifest of a folder whose files are all as they were sealed."""
    try:
        content: dict[str, Any] = json.loads((folder / NAME).read_text(encoding="utf-8"))
        if content["format"] not in range(1, MODEL_FORMAT + 1):
            raise ModelError(f"The model has format {content['format']}, which needs a newer Treesight.")
        for name, checksum in content["files"].items():
            if _checksum(folder / name) != checksum:
                raise ModelError(f"The model file {name} is damaged.")
    except FileNotFoundError as error:
        raise ModelError(f"The model file {Path(error.filename).relative_to(folder)} is missing.") from error
    except (ValueError, KeyError) as error:
        raise ModelError(f"The model file {NAME} is damaged.") from error
    return content


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
