"""The parts of an import's plan that need the collection: its images, class names and details."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from django.core.exceptions import ValidationError

from recognition.curation import naming
from recognition.importing.examining import MAX_CLASS_NAME
from recognition.models import Collection, Image, ImageClass
from recognition.sources.archives import OpenZips
from recognition.sources.files import SourceFile
from recognition.sources.options import ImportOptions
from recognition.sources.plan import Entry, Plan
from recognition.sources.planning import make_plan
from recognition.storage import originals


def record_details(collection: Collection, plan: Plan) -> None:
    """Fills in what an exported collection says of itself and its classes, and overwrites nothing."""
    Collection.objects.filter(pk=collection.pk, description="").update(description=plan.description)
    listed = {each.name: each for each in plan.classes if 0 < len(each.name) <= MAX_CLASS_NAME}
    if not listed:
        return
    missing = (ImageClass(collection=collection, name=name) for name in listed)
    ImageClass.objects.bulk_create(missing, ignore_conflicts=True)
    classes = [each for each in collection.classes.all() if each.name in listed]
    for each in classes:
        each.notes = each.notes or listed[each.name].notes
        each.link = each.link or _web_link(listed[each.name].link)
        if listed[each.name].background:
            Collection.objects.filter(pk=collection.pk, background_class=None).update(background_class=each)
    ImageClass.objects.bulk_update(classes, ["notes", "link"], batch_size=500)


def _web_link(link: str) -> str:
    try:
        ImageClass._meta.get_field("link").run_validators(link)
    except ValidationError:
        return ""
    return link


class ExistingImages:
    def __init__(self, collection: Collection) -> None:
        self.collection = collection
        self.by_file: dict[SourceFile, Image] = {}

    def entries(self) -> list[Entry]:
        images = self.collection.images.live().select_related("image_class").order_by("pk")
        entries = []
        fields = ("collection", "name", "path", "content_hash", "role", "unconfirmed", "image_class__name")
        for image in images.only(*fields, "width", "height", "file_size", "source_path", "source_mtime_ns"):
            # An exported file's path is made safe, so its true name may differ from the path's end.
            folder = image.path.rpartition("/")[0]
            file = SourceFile(
                f"{folder}/{image.name}" if folder else image.name, 0, partial(originals.open_file, image)
            )
            self.by_file[file] = image
            label = image.image_class.name if image.image_class and not image.unconfirmed else ""
            entries.append(Entry(file, image.name, label))
        return entries


NOTED = 5


def plan_for(
    existing: ExistingImages | None,
    files: Sequence[SourceFile],
    zips: OpenZips | None,
    options: ImportOptions,
) -> Plan:
    """A folder that is indexed in place has no `zips`, and a collection yet to be made no images."""
    plan = make_plan(files, options, zips, existing.entries if existing and zips else None)
    if existing:
        _match_class_names(existing.collection, plan)
    return plan


def _match_class_names(collection: Collection, plan: Plan) -> None:
    names = {name for entry in plan.entries for name in (entry.label, *entry.given)}
    respelt = naming.spellings(collection, names | {each.name for each in plan.classes})
    if not respelt:
        return
    for entry in plan.entries:
        entry.label = respelt.get(entry.label, entry.label)
        entry.boxes = [replace(box, label=respelt.get(box.label, box.label)) for box in entry.boxes]
    plan.classes = [replace(each, name=respelt.get(each.name, each.name)) for each in plan.classes]
    taken = "; ".join(f"“{name}” as “{respelt[name]}”" for name in sorted(respelt)[:NOTED])
    plan.notes.append(f"Took names that differ only in case or spacing for the collection's own: {taken}.")
