"""Writes a batch of examined files to the database, in a few queries, with the account of each."""

from collections import defaultdict
from collections.abc import Sequence

from django.db.models import Exists, OuterRef

from recognition.curation import values
from recognition.curation.editing import Editor
from recognition.curation.images import set_class
from recognition.curation.record import UndoRecord
from recognition.importing import undoing
from recognition.importing.examining import Examined, Rejected
from recognition.importing.rescan import Rescan
from recognition.models import Box, FieldValue, FileOutcome, Image, ImageClass, Import, ImportFile
from recognition.models.curation import Change
from recognition.pictures.fingerprint import are_copies
from recognition.sources.plan import Entry
from recognition.text import counted

OutcomeAndReason = tuple[str, str]

CHANGEABLE = ["image_class", "unconfirmed", "group", "trashed_at"]
CHANGEABLE += ["name", "path", "source_path", "source_mtime_ns"]


class ImportedLabels:
    """Lists the labels that an import gives to images already there as one change, which grows by batch."""

    def __init__(self, import_: Import) -> None:
        self._import = import_
        self._change: Change | None = None

    def save(self, labelled: Sequence[tuple[Image, ImageClass]], new_classes: Sequence[ImageClass]) -> None:
        if not labelled:
            return
        collection = self._import.collection
        earlier = self._change and collection.changes.filter(pk=self._change.pk, undone_at=None).first()
        editor = Editor(collection, self._import.created_by)
        if earlier:
            editor.record = UndoRecord.model_validate(earlier.record)
            earlier.delete()
        by_class = defaultdict(list)
        for image, image_class in labelled:
            by_class[image_class.pk].append(image.pk)
        for class_id, ids in by_class.items():
            set_class(editor, ids, class_id)
        editor.record.added.setdefault("ImageClass", []).extend(c.pk for c in new_classes if c.pk in by_class)
        count = len({pk for edit in editor.record.edits if edit.table == "Image" for pk in edit.ids})
        self._change = editor.done(f"Labelled {counted(count, 'image')} from an import.")


class BatchWriter:
    """Use inside a transaction. `seen` gathers the whole import's files: of equal ones, the first counts."""

    def __init__(
        self, import_: Import, results: Sequence[Examined | Rejected], seen: set[str], rescan: Rescan | None
    ) -> None:
        self._import, self._results, self._seen, self._rescan = import_, results, seen, rescan
        self._examined = [result for result in results if isinstance(result, Examined)]
        self._images = self._stored_images()
        self._boxed = {key for key, image in self._images.items() if getattr(image, "has_boxes", False)}
        # A class that a file came with before has been ruled on, or is waiting to be.
        earlier = ImportFile.objects.filter(image__in=self._images.values()).exclude(
            in_import__undone_by__isnull=False, in_import__undone_by__undone_at=None
        )
        self._known_conflicts = set(earlier.values_list("image__content_hash", "label"))
        self._classes = {
            each.name: each for each in import_.collection.classes.filter(name__in=self._class_names())
        }
        self._new: list[Image] = []
        self._changed: list[Image] = []
        self._boxes: list[Box] = []
        self._successors: list[tuple[Image, Image]] = []
        self._labelled: dict[Image, ImageClass] = {}

    def record(self, labels: ImportedLabels) -> bool:
        """Returns whether the collection changed."""
        lines = [self._import_file(result) for result in self._results]
        classes = ImageClass.objects.bulk_create([each for each in self._classes.values() if each.pk is None])
        changed = [image.pk for image in self._changed]
        before = undoing.snapshot(changed)
        Image.objects.bulk_create(self._new)
        Image.objects.bulk_update(self._changed, CHANGEABLE)
        labels.save(list(self._labelled.items()), classes)
        Box.objects.bulk_create(self._boxes)
        for former, image in self._successors:
            FieldValue.objects.bulk_create(values.copies("image_id", {former.pk: image.pk}, image.collection))
            image.collection.classes.filter(images=former, cover=former).update(cover=image)
        ImportFile.objects.bulk_create(lines)
        added = {
            "ImageClass": [each.pk for each in classes],
            "Image": [image.pk for image in self._new],
            "Box": [box.pk for box in self._boxes if box.image_id in changed],
        }
        edits = undoing.edits_between(before, undoing.snapshot(changed))
        undoing.note(self._import, undoing.Effects(added=added, edits=edits))
        return bool(self._new or self._changed)

    def _stored_images(self) -> dict[str, Image]:
        images = self._import.collection.images.filter(
            content_hash__in=[each.image.content_hash for each in self._examined]
        ).annotate(has_boxes=Exists(Box.objects.filter(image=OuterRef("pk"))))
        # Where there are two, the one outside the trash comes last and wins.
        ordered = sorted(images.select_related("image_class"), key=lambda image: image.trashed_at is None)
        return {_key(image): image for image in ordered}

    def _class_names(self) -> set[str]:
        names = {each.entry.label for each in self._examined}
        names |= {box.label for each in self._examined for box in each.entry.boxes}
        return names | {self._former_label(each.image) for each in self._examined}

    def _former_label(self, image: Image) -> str:
        replaced = self._rescan and self._rescan.replaced(image)
        return (replaced.label or "") if replaced else ""

    def _class(self, name: str) -> ImageClass:
        return self._classes.setdefault(name, ImageClass(collection=self._import.collection, name=name))

    def _import_file(self, result: Examined | Rejected) -> ImportFile:
        line = ImportFile(in_import=self._import, path=result.entry.file.path, label=result.entry.label)
        if isinstance(result, Rejected):
            line.outcome, line.reason = result.outcome, result.reason
            return line
        entry, found = result.entry, result.image
        if stored := self._images.get(_key(found)):
            line.outcome, line.reason = self._update_existing(entry, found, stored)
        elif found.width:
            line.outcome, line.reason = self._add(entry, found)
        else:
            line.outcome, line.reason = (
                FileOutcome.FAILED,
                "It was deleted during the import. Import it again.",
            )
        line.image = self._images.get(_key(found))
        if line.outcome == FileOutcome.CONFLICT:
            line.is_open = (found.content_hash, entry.label) not in self._known_conflicts
            line.class_id = self._classes[entry.label].pk if entry.label in self._classes else None
            self._known_conflicts.add((found.content_hash, entry.label))
        if self._rescan:
            self._rescan.saw(found)
        self._seen.add(_key(found))
        return line

    def _add(self, entry: Entry, image: Image) -> OutcomeAndReason:
        label = self._former_label(image) or entry.label
        image.collection, image.image_class = self._import.collection, self._class(label) if label else None
        image.unconfirmed = bool(label) and entry.unconfirmed
        self._new.append(image)
        self._images[_key(image)] = image
        left_out = len(entry.boxes) - self._add_boxes(entry, image)
        if self._rescan and (replaced := self._rescan.replaced(image)):
            return FileOutcome.UPDATED, "The file has changed." + self._inherit(image, replaced.pk)
        reason = f"Left out {counted(left_out, 'box')} with no class, or not fitting the upright picture."
        return FileOutcome.ADDED, reason if left_out else ""

    def _inherit(self, image: Image, former_id: int) -> str:
        """An edit, often of the metadata alone, must not cost what people have added to the image."""
        former = Image.objects.get(pk=former_id)
        image.group = image.group or former.group
        self._successors.append((former, image))
        image.unconfirmed = former.unconfirmed and former.image_class == image.image_class
        if _key(image) in self._boxed or not (boxes := list(former.boxes.all())):
            return ""
        if not are_copies(bytes(former.fingerprint), bytes(image.fingerprint)):
            return " Its picture has too, so its boxes stay with the old image, in the trash."
        for box in boxes:
            box.pk, box.image = None, image
        self._boxed.add(_key(image))
        self._boxes += boxes
        return ""

    def _update_existing(self, entry: Entry, found: Image, stored: Image) -> OutcomeAndReason:
        """A file that the collection already holds may update it, but overrules no person's label."""
        unchanged = bool(self._rescan and self._rescan.unchanged_hash(entry.file, found.role))
        if unchanged and stored.trashed_at:
            return FileOutcome.SKIPPED, "Its image is in the trash."
        updates = self._relocate(entry, found, stored)
        held = self._held_label(stored)
        disagrees = bool(held and entry.label and held != entry.label and not entry.unconfirmed)
        if not disagrees:
            updates += self._complete(entry, found, stored)
        if updates and stored.pk:
            self._changed.append(stored)
        if disagrees and (entry.stated or not unchanged):
            return FileOutcome.CONFLICT, f"The same picture as {stored.name}, which stays in “{held}”."
        if updates:
            return FileOutcome.UPDATED, " ".join(updates)
        kept = " It keeps the boxes that it has." if entry.boxes and _key(stored) in self._boxed else ""
        if stored.path == found.path:
            return FileOutcome.DUPLICATE, f"Already in the collection.{kept}"
        return FileOutcome.DUPLICATE, f"The same file as {stored.path or stored.name}.{kept}"

    def _held_label(self, stored: Image) -> str:
        """The class that a person gave it."""
        if stored.pk and stored in self._labelled:
            return self._labelled[stored].name
        return stored.image_class.name if stored.image_class and not stored.unconfirmed else ""

    def _relocate(self, entry: Entry, found: Image, stored: Image) -> list[str]:
        if stored.trashed_at:
            updates = "Restored from the trash."
            stored.trashed_at = None
            if entry.label:
                stored.image_class, stored.unconfirmed = self._class(entry.label), entry.unconfirmed
        elif self._rescan and self._rescan.follows(stored):
            updates = (
                "Only its date has changed." if stored.path == found.path else f"Moved from {stored.path}."
            )
        else:
            return []
        stored.name, stored.path = found.name, found.path
        stored.source_path, stored.source_mtime_ns = found.source_path, found.source_mtime_ns
        return [updates]

    def _complete(self, entry: Entry, found: Image, stored: Image) -> list[str]:
        updates = []
        if entry.label and not self._held_label(stored) and not (entry.unconfirmed and stored.image_class):
            if stored.pk and not entry.unconfirmed:
                self._labelled[stored] = self._class(entry.label)
            else:
                stored.image_class, stored.unconfirmed = self._class(entry.label), entry.unconfirmed
            updates.append("Got its class.")
        if entry.group and not stored.group:
            stored.group = entry.group
            updates.append("Got its group.")
        if _key(stored) not in self._boxed and self._add_boxes(entry, stored):
            updates.append("Got its boxes.")
        return updates

    def _add_boxes(self, entry: Entry, image: Image) -> int:
        boxes = [
            Box(image=image, image_class=self._class(label), x1=at[0], y1=at[1], x2=at[2], y2=at[3])
            for label, at in entry.placed_boxes((image.width, image.height))
        ]
        if boxes:
            self._boxed.add(_key(image))
        self._boxes += boxes
        return len(boxes)


def _key(image: Image) -> str:
    """A test set is scored as given, so it may hold a file that the collection holds too."""
    return f"{image.role} {image.content_hash}"
