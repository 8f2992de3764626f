"""Classes that are given by name alone. The images are sorted by how well they fit those words."""

from collections.abc import Iterable

import numpy as np
from django.contrib.auth.models import User

from recognition import networks, vision
from recognition.curation import naming
from recognition.curation.editing import checked_name, editing
from recognition.errors import UserError
from recognition.models import Collection
from recognition.models.curation import Change
from recognition.models.labelling import TypedName
from recognition.searching import recognizers
from recognition.text import counted

MAX_AT_ONCE, MAX_NAMES = 100, 1000
NETWORK = "siglip"
STORED = np.dtype("<f4")


def add(collection: Collection, names: Iterable[str], user: User | None = None) -> Change:
    """Makes the classes that are not there yet."""
    typed = list({naming.folded(name): checked_name(name) for name in names if name.strip()}.values())
    if not 0 < len(typed) <= MAX_AT_ONCE:
        raise UserError(f"Type from 1 to {MAX_AT_ONCE} names at a time, one on each line.")
    if len(embeddings(collection)) + len(typed) > MAX_NAMES:
        raise UserError(f"A collection can be sorted by up to {MAX_NAMES:,} names.")
    words = [name.replace("_", " ").replace("-", " ") for name in typed]
    if not can_read(collection) or (vectors := vision.embed_texts(words)) is None:
        raise UserError(
            "Sorting by names needs a model that was trained with SigLIP 2. Name clusters instead."
        )
    with editing(collection, user) as editor:
        classes = [editor.class_named(name) for name in typed]
        editor.add(
            TypedName(
                collection=collection, class_id=each.pk, text=name, embedding=vector.astype(STORED).tobytes()
            )
            for each, name, vector in zip(classes, typed, vectors, strict=True)
        )
        return editor.done(f"Sorted the unlabelled images by {counted(len(typed), 'name')}.")


def can_read(collection: Collection) -> bool:
    stages = recognizers.current(collection).recognizer.stages
    return NETWORK in networks.usable() and any(stage.name == NETWORK for stage in stages)


def embeddings(collection: Collection) -> dict[int, np.ndarray]:
    """By class. The newest name counts, and a merged class's name only if the other has none."""
    rows = list(collection.typed_names.order_by("pk").values_list("class_id", "embedding"))
    classes = naming.current_classes(collection, (class_id for class_id, _ in rows))
    kept = sorted((row for row in rows if row[0] in classes), key=lambda row: classes[row[0]].pk == row[0])
    return {classes[class_id].pk: np.frombuffer(embedding, STORED) for class_id, embedding in kept}
