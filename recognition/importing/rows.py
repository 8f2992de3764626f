"""Stores the rows of an import's tables as the records of classes and images."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import asdict
from itertools import batched

from django.db.models import Count

from recognition.curation import naming
from recognition.importing import undoing
from recognition.jobs.work import Work
from recognition.models import FileOutcome, ImageClass, Import, RecordField
from recognition.records import guessing, writing
from recognition.records.guessing import Cells
from recognition.sources.plan import Entry, Plan

Rows = dict[int, dict[RecordField, str]]

# With 500 columns, a batch stays within the parameters that a query may have.
BATCH = 60


def store_rows(work: Work, import_: Import, plan: Plan) -> None:
    """Call once the images are in. Safe to repeat."""
    columns = writing.columns_of(each.extra for part in (plan.entries, plan.classes) for each in part)
    with work.committing(), undoing.noting_classes_and_fields(import_):
        _choose_covers(import_, plan)
        writing.fields_like(import_.collection, _exported_fields(plan))
        if not (fields := writing.fields_for(import_.collection, columns)):
            return
        _add_conflicting_products(import_, plan)
    division = _Division(import_, plan, fields)
    classes = _store(work, import_, "image_class_id", division.class_rows())
    images = _store(work, import_, "image_id", division.image_rows())
    unchanged = import_.files.filter(outcome=FileOutcome.DUPLICATE)
    lines = unchanged.values_list("pk", "image", "image__image_class")
    updated = [pk for pk, image, class_id in lines if image in images or class_id in classes]
    for part in batched(updated, 1000, strict=False):
        unchanged.filter(pk__in=part).update(outcome=FileOutcome.UPDATED, reason="Got new details.")


def _exported_fields(plan: Plan) -> list[RecordField]:
    title = next((each for each in plan.fields if each.is_title), None)
    return [RecordField(**asdict(each) | {"is_title": each is title}) for each in plan.fields]


def _choose_covers(import_: Import, plan: Plan) -> None:
    if covers := {each.name: each.cover for each in plan.classes if each.cover}:
        images = dict(import_.files.values_list("path", "image"))
        for name, path in covers.items():
            import_.collection.classes.filter(name=name, cover=None).update(cover=images.get(path))


def _add_conflicting_products(import_: Import, plan: Plan) -> None:
    """A product whose only photo is in another class still needs its row: it may get the photo."""
    codes = {code for entry in plan.entries for code in entry.products}
    labels = set(import_.files.filter(is_open=True).values_list("label", flat=True))
    missing = (ImageClass(collection=import_.collection, name=name) for name in sorted(labels & codes))
    ImageClass.objects.bulk_create(missing, ignore_conflicts=True)


class _Division:
    """Which cells belong to classes, and which to images."""

    def __init__(self, import_: Import, plan: Plan, fields: Mapping[str, RecordField]) -> None:
        self._import, self._fields = import_, fields
        self._class_ids = self._classes_by_code(plan)
        self._listed = self._listed_images(plan)
        self._held = {name for name, field in fields.items() if field.values.filter(image=None).exists()}
        products, others = defaultdict[int, list[Cells]](list), defaultdict[int, list[Cells]](list)
        for entry in plan.entries:
            for product, cells in self._products(entry).items():
                products[product].append(cells)
        for class_id, entry in self._listed.values():
            # An export that lists its fields has divided them already.
            if class_id and class_id not in products and not self._products(entry) and not plan.fields:
                others[class_id].append(entry.extra)
        self._shared_rows = self._shared(products, guessing.shared_columns(products.values()))
        self._shared_rows |= self._shared(others, self._guessed_columns(others))
        self._exported = {
            self._class_ids[each.name]: {fields[name]: text for name, text in each.extra.items() if text}
            for each in plan.classes
            if each.name in self._class_ids
        }

    def class_rows(self) -> Rows:
        return self._exported | self._shared_rows

    def image_rows(self) -> Rows:
        rows: Rows = {}
        for image_id, (class_id, entry) in self._listed.items():
            products = self._products(entry)
            # A photo that was moved to another class takes nothing from its former product's row.
            cells = products.get(class_id or 0, {}) if products else entry.extra
            inherited = self._shared_rows.get(class_id or 0, {})
            rows[image_id] = row = {}
            for name in cells.keys() & self._fields.keys():
                if (field := self._fields[name]) not in inherited:
                    row[field] = cells[name]
                elif entry.is_named_in_table or name not in self._held:
                    row[field] = ""
        return rows

    def _classes_by_code(self, plan: Plan) -> dict[str, int]:
        collection = self._import.collection
        ids = dict(collection.classes.values_list("name", "pk"))
        codes = {code for entry in plan.entries for code in entry.products}
        return ids | {code: ids[name] for code, name in naming.spellings(collection, codes).items()}

    def _products(self, entry: Entry) -> dict[int, Cells]:
        """Its rows whose code is a class's name."""
        return {self._class_ids[code]: row for code, row in entry.products.items() if code in self._class_ids}

    def _listed_images(self, plan: Plan) -> dict[int, tuple[int | None, Entry]]:
        """Each image that has a row, with its class. Of equal files, the first counts."""
        entries = {(entry.file.path, entry.label): entry for entry in plan.entries if entry.extra}
        lines = self._import.files.filter(
            outcome__in=[FileOutcome.ADDED, FileOutcome.UPDATED, FileOutcome.DUPLICATE], image__isnull=False
        )
        listed: dict[int, tuple[int | None, Entry]] = {}
        for path, label, pk, class_id in lines.order_by("pk").values_list(
            "path", "label", "image", "image__image_class"
        ):
            if entry := entries.get((path, label)):
                listed.setdefault(pk, (class_id, entry))
        return listed

    def _guessed_columns(self, by_class: Mapping[int, list[Cells]]) -> set[str]:
        """A field that images have stays theirs."""
        images = self._import.collection.images.live()
        sizes = Counter(dict(images.values_list("image_class").annotate(Count("pk"))))
        if any(len(rows) < sizes[class_id] for class_id, rows in by_class.items()):
            return set()
        guessed = guessing.class_columns(list(by_class.values())) & self._fields.keys()
        return {name for name in guessed if not self._fields[name].values.exists()}

    def _shared(self, by_class: Mapping[int, list[Cells]], columns: set[str]) -> Rows:
        columns = (columns & self._fields.keys()) | self._held
        return {
            pk: {
                self._fields[name]: rows[0].get(name, "")
                for name in columns & guessing.shared_columns([rows])
            }
            for pk, rows in by_class.items()
        }


def _store(work: Work, import_: Import, owner: writing.Owner, rows: Rows) -> set[int]:
    changed = set[int]()
    for part in batched(((pk, row) for pk, row in rows.items() if row), BATCH, strict=False):
        with work.committing():
            undoing.note_values(import_, owner, dict(part))
            changed |= writing.store(owner, dict(part))
    return changed
