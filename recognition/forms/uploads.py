"""What the upload page's script sends."""

from collections.abc import Iterator

from django.core.exceptions import BadRequest
from django.http import HttpRequest
from pydantic import BaseModel

from recognition.curation import naming
from recognition.forms.posted import ShownClasses
from recognition.importing import Announced, ImportOptions, Piece
from recognition.models import Collection


class Announcement(BaseModel):
    files: list[Announced]
    options: ImportOptions = ImportOptions()
    shown: ShownClasses = {}

    def current_options(self, collection: Collection) -> ImportOptions:
        if self.options.label not in self.shown:
            return self.options
        [label] = naming.current_names(collection, [self.options.label], self.shown)
        return self.options.model_copy(update={"label": label})


def pieces_of(request: HttpRequest) -> Iterator[Piece]:
    """Each piece is a file whose field is named "index:offset"."""
    for field, files in request.FILES.lists():
        index, _, offset = field.partition(":")
        if not (index.isdecimal() and offset.isdecimal()):
            raise BadRequest("A piece must be named index:offset.")
        yield Piece(int(index), int(offset), files[0])
