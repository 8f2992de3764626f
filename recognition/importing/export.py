"""A whole collection as a zip that imports back the same."""

import re
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from datetime import timedelta
from typing import BinaryIO, cast

from django.conf import settings
from django.contrib.auth.models import User
from django.core.files import File
from django.core.files.storage import default_storage
from django.db.models import QuerySet
from django.utils import timezone

from recognition import records
from recognition.errors import UserError
from recognition.jobs import control, kinds
from recognition.jobs.work import Work
from recognition.models import Collection, Image, Job
from recognition.records import writing
from recognition.sources.files import has_image_suffix, is_junk, suffix_of
from recognition.sources.manifest import MANIFEST_NAME, ListedBox, ListedImage, Manifest
from recognition.sources.options import ImportRefused
from recognition.sources.plan import ClassDetails, FieldDetails
from recognition.storage import originals
from recognition.storage.folders import listing
from recognition.text import clean_text

ROOT = "exports"
KEPT_FOR = timedelta(days=7)
MAX_NAME_BYTES = 150
UNSAFE = re.compile(r'[\x00-\x1f/\\:*?"<>|]|^[.~ ]|[. ]$')
WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def start_export(collection: Collection, user: User | None) -> Job:
    return control.enqueue(kinds.EXPORT, collection, user=user)


def open_export(job: Job) -> BinaryIO:
    if job.kind != kinds.EXPORT.name or job.state != Job.State.DONE:
        raise ImportRefused("This export is not ready.")
    if not default_storage.exists(_stored_name(job)):
        raise ImportRefused(f"Exports are kept for {KEPT_FOR.days} days. Export the collection again.")
    return cast(BinaryIO, default_storage.open(_stored_name(job)))


def download_name(job: Job) -> str:
    return _safe(job.collection.name) + ".zip"


def delete_export(job: Job) -> None:
    default_storage.delete(_stored_name(job))


def run(work: Work[kinds.Payload, kinds.ExportResult]) -> None:
    collection = work.job.collection
    images = (
        collection.images.live()
        .select_related("image_class")
        .prefetch_related("boxes__image_class", "field_values__field")
    )
    total, taken, listed = images.count(), set[str](), dict[int, ListedImage]()
    with tempfile.TemporaryFile(dir=settings.DATA_DIR) as file:
        with zipfile.ZipFile(file, "w") as archive:
            for image in _in_chunks(images):
                listed[image.pk] = _describe(image, _free_path(image, taken))
                _copy(image, archive, listed[image.pk].path)
                work.progress(len(listed) / max(total, 1), "Packing images")
            manifest = Manifest(
                format=1,
                description=collection.description,
                classes=_classes(collection, listed),
                fields=[FieldDetails(**row) for row in collection.fields.values("name", *writing.SETTINGS)],
                images=list(listed.values()),
            )
            archive.writestr(MANIFEST_NAME, manifest.model_dump_json(indent=1), zipfile.ZIP_DEFLATED)
        work.save_result(kinds.ExportResult(images=len(listed), size=file.tell()))
        default_storage.save(_stored_name(work.job), File(file))


def tidy() -> None:
    names = listing(default_storage, ROOT)[1]
    recent = Job.objects.filter(kind=kinds.EXPORT.name).exclude(finished_at__lt=timezone.now() - KEPT_FOR)
    kept = {_stored_name(job) for job in recent.only("pk")}
    for name in names:
        if name.endswith(".zip") and f"{ROOT}/{name}" not in kept:
            default_storage.delete(f"{ROOT}/{name}")


def _stored_name(job: Job) -> str:
    return f"{ROOT}/{job.pk}.zip"


def _in_chunks(images: QuerySet[Image]) -> Iterator[Image]:
    """Holds no cursor open, since SQLite cannot write progress from behind one while others write too."""
    last = 0
    while chunk := list(images.filter(pk__gt=last).order_by("pk")[:500]):
        yield from chunk
        last = chunk[-1].pk


def _classes(collection: Collection, listed: dict[int, ListedImage]) -> list[ClassDetails]:
    classes = list(collection.classes.all())
    values, covers = (
        records.of_classes(each.pk for each in classes),
        records.covers(each.pk for each in classes),
    )
    paths = {pk: listed[image_id].path for pk, image_id in covers.items() if image_id in listed}
    return [
        ClassDetails(
            each.name,
            each.notes,
            each.link,
            each.pk == collection.background_class_id,
            records.as_extra(values[each.pk]),
            paths.get(each.pk, ""),
        )
        for each in classes
    ]


def _describe(image: Image, path: str) -> ListedImage:
    return ListedImage(
        path=path,
        name=image.name,
        label=image.image_class.name if image.image_class else "",
        group=image.group,
        test=image.role == Image.Role.TEST,
        unconfirmed=image.unconfirmed,
        boxes=[
            ListedBox(label=box.image_class.name, corners=(box.x1, box.y1, box.x2, box.y2))
            for box in image.boxes.all()
        ],
        extra=records.as_extra(image.field_values.all()),
    )


def _copy(image: Image, archive: zipfile.ZipFile, path: str) -> None:
    member = zipfile.ZipInfo(path, image.created_at.timetuple()[:6])
    member.external_attr = 0o644 << 16
    try:
        with originals.open_file(image) as original, archive.open(member, "w", force_zip64=True) as packed:
            shutil.copyfileobj(original, packed)
    except originals.MissingOriginal as error:
        raise UserError(f"{error} Bring it back, rescan, or delete the image; then export again.") from error


def _free_path(image: Image, taken: set[str]) -> str:
    """A path that unpacks on any system, even one that ignores case. True names are in the manifest."""
    folder = f"{image.role}/{_safe(image.image_class.name)}" if image.image_class else image.role
    suffix = suffix_of(image.name) if has_image_suffix(image.name) else ""
    stem = _safe(image.name[: -len(suffix)] if suffix else image.name.replace(".", "_"))
    path = f"{folder}/{stem}{suffix}"
    while path.casefold() in taken:
        stem += f"-{image.pk}"
        path = f"{folder}/{stem}{suffix}"
    taken.add(path.casefold())
    return path


def _safe(name: str) -> str:
    safe = UNSAFE.sub("_", clean_text(name.encode()[:MAX_NAME_BYTES].decode(errors="ignore")))
    return f"_{safe}" if not safe or is_junk(safe) or WINDOWS_DEVICE.fullmatch(safe) else safe
