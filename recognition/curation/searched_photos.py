"""Adds a photo that was searched with to the collection, with boxes from its result."""

import io
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import BinaryIO

from django.utils import timezone

from recognition.curation import boxes, naming
from recognition.curation.boxes import LabelledBox
from recognition.curation.editing import Editor
from recognition.curation.images import set_class
from recognition.errors import UserError
from recognition.models import Image, Query
from recognition.models.results import Area, as_area
from recognition.pictures.decoding import UnreadableImage, decode
from recognition.pictures.fingerprint import fingerprint
from recognition.storage import originals, previews
from recognition.text import clean_text


@dataclass(frozen=True)
class NewFile:
    """`image` is an unsaved row in the trash: adding takes it out, and undoing that puts it back."""

    image: Image
    content: bytes | None = None
    """Unless it is the query's own file."""


@dataclass(frozen=True)
class SearchedPhoto:
    """Read ahead of the edit, which holds up other editors. `cutout` is the searched part by itself."""

    query: Query
    area: Area | None
    whole: NewFile
    cutout: NewFile | None

    @classmethod
    def read(cls, query: Query, area: Area | None) -> SearchedPhoto:
        name = PurePosixPath(clean_text(query.name)).name or "Offered photo"
        try:
            with originals.open_file(query) as file:
                whole = NewFile(_row(query, name, query.content_hash, file))
                part = area and previews.as_jpeg(decode(file, previews.PREVIEW, area), previews.PREVIEW)
            if not part:
                return cls(query, area, whole, None)
            file = io.BytesIO(part)
            row = _row(query, f"{PurePosixPath(name).stem}-part.jpg", originals.content_hash(file), file)
        except UnreadableImage as error:
            raise UserError(str(error)) from error
        return cls(query, area, whole, NewFile(row, part))


def proposed_boxes(query: Query, label: str, was_right: bool) -> list[LabelledBox]:
    """The result's outlines, for a photo that someone says shows `label`.

    Those of a wrong answer still say where the object is, unless they are of several classes.
    """
    result = query.result
    if len(result.counts) > 1 and not was_right:
        return []
    others = {region.class_id for region in result.regions} - {result.match_class_id}
    classes = naming.current_classes(query.collection, others) if was_right else {}
    proposed = []
    for region in result.regions:
        name = label
        if was_right and region.class_id in others:
            name = classes[region.class_id].name if region.class_id in classes else ""
        area = as_area(region.area(result.size))
        if area and boxes.size(area) > boxes.NEARLY_ALL:
            return []
        if name and area:
            proposed.append(LabelledBox(name, area))
    return proposed


def add(
    editor: Editor,
    photo: SearchedPhoto,
    label: str,
    outlines: list[LabelledBox],
    role: str = Image.Role.TRAIN,
) -> str:
    """Says what it did. What the collection already has may be filled in, but is never overruled."""
    drawn = [LabelledBox(label, photo.area)] if photo.area else outlines
    stored = editor.collection.images.live().filter(content_hash=photo.query.content_hash, role=role).first()
    if label and photo.cutout and _is_one_of_several(editor, photo, stored, label):
        # A first box would narrow what the model learns from the image to that box.
        if stored and stored.boxes.exists():
            _add_boxes(editor, stored, drawn)
        photo.cutout.image.group = _group(editor, photo, stored)
        return _add_file(editor, photo.query, photo.cutout, label, [], role)
    return _add_file(editor, photo.query, photo.whole, label, drawn, role)


def image_of(query: Query) -> Image | None:
    """The stored image that a query's photo became, if it is there whole."""
    return query.collection.images.live().filter(content_hash=query.content_hash).first()


def _is_one_of_several(editor: Editor, photo: SearchedPhoto, stored: Image | None, label: str) -> bool:
    """An image is found under one class, and what lies outside its boxes teaches the detector "nothing"."""
    if stored and stored.image_class:
        return stored.image_class != naming.find(editor.collection, label)
    whole = photo.query.of_whole_photo()
    return bool(whole and len(whole.result.regions) > 1)


def _group(editor: Editor, photo: SearchedPhoto, stored: Image | None) -> str:
    """Parts of one photo must not be used to test each other."""
    group = (stored and stored.group) or f"photo {photo.query.content_hash[:12]}"
    if stored:
        editor.set(Image.objects.all(), "group", group, [stored.pk])
    return group


def _add_file(
    editor: Editor, query: Query, new: NewFile, label: str, drawn: list[LabelledBox], role: str
) -> str:
    image = _stored(query, new, role)
    is_new = editor.set(Image.objects.all(), "trashed_at", None, [image.pk])
    had = f"The collection already had that photo, as {image}."
    if label and (is_new or not image.image_class or image.unconfirmed):
        image_class = editor.class_named(label)
        set_class(editor, [image.pk], image_class.pk)
        _add_boxes(editor, image, drawn)
        if not is_new:
            return f"{had} It is now labelled “{image_class}”."
        if role == Image.Role.TEST:
            return f"Put {image} in the test set, as “{image_class}”."
        return f"Added {image} to “{image_class}”."
    kept = image.image_class
    if is_new:
        return f"Added {image} to “{kept}”." if kept else f"Added {image}, unlabelled."
    is_own = label and kept == naming.find(editor.collection, label)
    if is_own and image.boxes.exists() and _add_boxes(editor, image, drawn):
        return f"{had} It got one more box."
    return f"{had} It stays in “{kept}”." if kept else had


def _add_boxes(editor: Editor, image: Image, drawn: list[LabelledBox]) -> bool:
    """Only around objects that have none."""
    known = boxes.of(image)
    new = [box for box in drawn if not any(boxes.is_same_object(box.corners, old.corners) for old in known)]
    editor.add([boxes.row(image, editor.class_named(box.label), box.corners) for box in new])
    return bool(new)


def _row(query: Query, name: str, content_hash: str, file: BinaryIO) -> Image:
    picture = decode(file, previews.THUMBNAIL)
    return Image(
        collection=query.collection,
        name=name,
        content_hash=content_hash,
        file_size=file.seek(0, io.SEEK_END),
        width=picture.full_size[0],
        height=picture.full_size[1],
        fingerprint=fingerprint(picture.within(previews.THUMBNAIL)),
        trashed_at=timezone.now(),
    )


def _stored(query: Query, new: NewFile, role: str) -> Image:
    """The collection's own image of this file, if it has one."""
    with io.BytesIO(new.content) if new.content else originals.open_file(query) as file:
        originals.save(file, new.image.content_hash)
    same = query.collection.images.filter(content_hash=new.image.content_hash, role=role)
    if known := same.live().first() or same.first():
        return known
    new.image.role = role
    new.image.save()
    return new.image
