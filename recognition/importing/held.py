"""The images that a collection holds, as files for a labels file that comes on its own to speak of."""

import io

from recognition.models import Collection, Image
from recognition.sources.files import SourceFile
from recognition.sources.plan import Entry


class HeldImages:
    def __init__(self, collection: Collection) -> None:
        self._collection = collection
        self.by_file: dict[SourceFile, Image] = {}

    def entries(self) -> list[Entry]:
        images = self._collection.images.live().select_related("image_class").order_by("pk")
        entries = []
        for image in images.only("collection", "name", "path", "content_hash", "role", "image_class__name"):
            # An exported file's path is made safe, so its true name may differ from the path's end.
            folder = image.path.rpartition("/")[0]
            file = SourceFile(f"{folder}/{image.name}" if folder else image.name, 0, io.BytesIO)
            self.by_file[file] = image
            entries.append(Entry(file, image.name, image.image_class.name if image.image_class else ""))
        return entries
