"""Which class a name means, and what a class that was named earlier is called today."""

from collections.abc import Iterable, Mapping

from recognition.curation.record import in_chunks
from recognition.errors import UserError
from recognition.models import Collection, ImageClass, ImportFile
from recognition.models.curation import MergedClass, Offer
from recognition.text import clean_text

ShownClasses = Mapping[str, int]
"""The classes that a page has filled in: each one's id, by the name that it had then."""


def folded(name: str) -> str:
    return " ".join(name.casefold().split())


def spellings(collection: Collection, names: Iterable[str]) -> dict[str, str]:
    """For each name that differs from a class's only in case or spacing, that class's name.

    Names that come together are kept apart, since case can matter, as with letters.
    """
    names, known = set(names), set(collection.classes.order_by().values_list("name", flat=True))
    others = {folded(name): name for name in sorted(known - names, reverse=True)}
    return {name: others[folded(name)] for name in names - known if folded(name) in others}


def find(collection: Collection, name: str) -> ImageClass | None:
    if exact := collection.classes.filter(name=name).first():
        return exact
    return collection.classes.filter(name=spellings(collection, [name]).get(name)).first()


def current_classes(collection: Collection, class_ids: Iterable[int | None]) -> dict[int | None, ImageClass]:
    """For each id its class, or the class that it was merged into. A deleted class is left out."""
    ids = {pk for pk in class_ids if pk}
    found: dict[int | None, ImageClass] = {
        each.pk: each for part in in_chunks(collection.classes.order_by(), ids) for each in part
    }
    if gone := ids - found.keys():
        merges = MergedClass.objects.filter(into__collection=collection, former_id__in=gone)
        found |= {each.former_id: each.into for each in merges.select_related("into").order_by("pk")}
    return found


def by_title(collection: Collection, typed: str) -> str:
    """Pages show titles, so people type them. One that a single class has stands for that class's name."""
    titled = collection.classes.filter(
        field_values__field__is_title=True, field_values__text__iexact=clean_text(typed)
    )
    names = list(titled.values_list("name", flat=True)[:2])
    if not names or find(collection, clean_text(typed)):
        return typed
    if len(names) > 1:
        raise UserError(f"Several classes have the title “{clean_text(typed)}”. Choose one from the list.")
    return names[0]


def current_names(collection: Collection, names: Iterable[str], shown: ShownClasses) -> list[str]:
    """A name that a page filled in still means its class, whatever that is called by now."""
    classes = current_classes(collection, shown.values())

    def current(name: str) -> str:
        if name not in shown:
            return by_title(collection, name)
        if shown[name] not in classes:
            raise UserError(f"The class “{clean_text(name)}” has been deleted. Reload the page.")
        return classes[shown[name]].name

    return [current(name) for name in names]


def bind_waiting(image_class: ImageClass) -> None:
    """Call before a class loses its name: offers and conflicts may have named it before it existed."""
    named = {"label": image_class.name, "class_id": None}
    offers = Offer.objects.filter(query__collection=image_class.collection_id, **named)
    conflicts = ImportFile.objects.filter(
        in_import__collection=image_class.collection_id, is_open=True, **named
    )
    for rows in (offers, conflicts):
        rows.update(class_id=image_class.pk)
