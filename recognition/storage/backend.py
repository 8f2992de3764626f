"""The default storage: a local folder in which a file is either whole or absent."""

import os
import tempfile
from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.files.storage import FileSystemStorage

DRAFT_PREFIX = "draft-"


class AtomicFileStorage(FileSystemStorage):
    """Saving to a name that is taken replaces the file. A `durable` save also outlasts a power cut."""

    def __init__(self, durable: bool = False, **options: Any) -> None:
        super().__init__(allow_overwrite=True, **options)
        self.durable = durable

    def _save(self, name: str, content: File) -> str:
        path = Path(self.path(name))
        path.parent.mkdir(parents=True, exist_ok=True)
        descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=DRAFT_PREFIX)
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.writelines(content.chunks())
                if self.durable:
                    file.flush()
                    os.fsync(file.fileno())
            Path(draft).replace(path)
        finally:
            Path(draft).unlink(missing_ok=True)
        return name
