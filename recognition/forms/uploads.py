"""What the upload page's script sends."""

from collections.abc import Iterator

from django.core.exceptions import BadRequest
from django.http import HttpRequest
from pydantic import BaseModel

from recognition.importing import Announced, ImportOptions, Piece


class Announcement(BaseModel):
    files: list[Announced]
    options: ImportOptions = ImportOptions()


def pieces_of(request: HttpRequest) -> Iterator[Piece]:
    """Each piece is a file whose field is named "index:offset"."""
    for field, files in request.FILES.lists():
        index, _, offset = field.partition(":")
        if not (index.isdecimal() and offset.isdecimal()):
            raise BadRequest("A piece must be named index:offset.")
        yield Piece(int(index), int(offset), files[0])
