"""The default storage: a local folder in which a file is either whole or absent."""

from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.files.storage import FileSystemStorage

from recognition.system.data_folder import replacing

DRAFT_PREFIX = "draft-"


class AtomicFileStorage(FileSystemStorage):
    """Saving to a name that is taken replaces the file. A `durable` save also outlasts a power cut."""

    def __init__(self, durable: bool = False, **options: Any) -> None:
        super().__init__(allow_overwrite=True, **options)
        self.durable = durable

    def _save(self, name: str, content: File) -> str:
        path = Path(self.path(name))
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path, DRAFT_PREFIX, durable=self.durable) as file:
            file.writelines(content.chunks())
        return name
