"""Giving labels: a person's decisions on suggestions, and the model's own labels."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from django.contrib.auth.models import User
from django.db.models import Q

from recognition.curation import naming
from recognition.curation.editing import Editor, editing
from recognition.curation.images import set_class
from recognition.curation.record import existing_ids, in_chunks
from recognition.errors import UserError
from recognition.labelling import suggestions
from recognition.models import Collection, Image, ImageClass
from recognition.models.curation import Change
from recognition.models.labelling import Rejection
from recognition.text import counted

MAX_DECISIONS = 1000
PENDING = Q(image_class=None) | Q(unconfirmed=True)
DECIDED = "Those images have been labelled or deleted meanwhile, so nothing was changed."


def decide(
    collection: Collection,
    labels: Mapping[int, int | str],
    rejections: Sequence[tuple[int, int]] = (),
    user: User | None = None,
) -> Change:
    """`labels` gives images a class, by id or by a name that is made if need be.

    `rejections` pairs an image with a class that it is not. A person's label is left alone.
    """
    if not labels and not rejections:
        raise UserError("Tick at least one image.")
    with editing(collection, user) as editor:
        asked = {*labels, *(pk for pk, _ in rejections)}
        pending = set(existing_ids(collection.images.live().filter(PENDING), asked))
        if not pending:
            raise UserError(DECIDED)
        labels = {pk: label for pk, label in labels.items() if pk in pending}
        rejections = [each for each in rejections if each[0] in pending and each[0] not in labels]
        classes = _classes(editor, {*labels.values(), *(class_id for _, class_id in rejections)})
        by_class = defaultdict(list)
        for pk, label in labels.items():
            by_class[classes[label]].append(pk)
        for image_class, ids in by_class.items():
            set_class(editor, ids, image_class.pk)
        _reject(editor, {(pk, classes[class_id].pk) for pk, class_id in rejections})
        return editor.done(_summary(by_class, len(pending) - len(labels), len(asked - pending)))


def let_model_label(
    collection: Collection, confidence: float | None = None, user: User | None = None
) -> Change:
    """Gives each image its suggestion, as unconfirmed, if it has this confidence. None means sure."""
    round_, by_class = suggestions.current(collection), defaultdict(list)
    for each in round_.sure if confidence is None else round_.at_least(confidence):
        by_class[each.choices[0].id].append(each.image_id)
    with editing(collection, user) as editor:
        count, unlabelled = 0, collection.images.searchable().filter(image_class=None)
        for class_id in existing_ids(collection.classes.all(), by_class):
            ids = existing_ids(unlabelled, by_class[class_id])
            # In this order, undoing keeps the labels that someone has confirmed since.
            editor.set(Image.objects.all(), "unconfirmed", True, ids, image_class=None)
            count += editor.set(Image.objects.all(), "image_class", class_id, ids, unconfirmed=True)
        if not count:
            raise UserError("No suggestion is sure enough yet. Label a few more images first.")
        return editor.done(f"The model labelled {counted(count, 'image')}.")


def withdraw(collection: Collection, user: User | None = None) -> Change:
    """Takes off every label of the model's that nobody has confirmed, in the trash too."""
    with editing(collection, user) as editor:
        ids = list(collection.images.filter(unconfirmed=True).values_list("pk", flat=True))
        if not ids:
            raise UserError("The model has no unconfirmed labels here.")
        return editor.done(
            f"Withdrew the model's labels from {counted(set_class(editor, ids, None), 'image')}."
        )


def _classes(editor: Editor, given: set[int | str]) -> dict[int | str, ImageClass]:
    ids = {each for each in given if isinstance(each, int)}
    by_id = naming.current_classes(editor.collection, ids)
    if ids - by_id.keys():
        raise UserError("One of those classes is no longer there, so nothing was changed.")
    return {each: by_id[each] if isinstance(each, int) else editor.class_named(each) for each in given}


def _reject(editor: Editor, pairs: set[tuple[int, int]]) -> None:
    editor.add(Rejection(image_id=pk, class_id=class_id) for pk, class_id in sorted(pairs))
    for part in in_chunks(Image.objects.all(), (pk for pk, _ in pairs)):
        set_class(
            editor, [pk for pk, given in part.values_list("pk", "image_class") if (pk, given) in pairs], None
        )


def _summary(by_class: Mapping[ImageClass, list[int]], rejected: int, left_alone: int) -> str:
    parts = []
    if by_class:
        main, total = max(by_class, key=lambda each: len(by_class[each])), sum(map(len, by_class.values()))
        others = f", and {total - len(by_class[main]):,} otherwise" if len(by_class) > 1 else ""
        parts.append(f"Labelled {counted(len(by_class[main]), 'image')} “{main}”{others}.")
    if rejected:
        parts.append(f"Turned down the suggestion for {counted(rejected, 'image')}.")
    if left_alone:
        parts.append(f"Left {counted(left_alone, 'image')} alone, since labelled or deleted.")
    return " ".join(parts)
