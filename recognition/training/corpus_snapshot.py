"""The corpus of one run, frozen, so that every worker trains on the same one while users go on editing."""

from dataclasses import dataclass

from django.core.files.base import ContentFile
from django.core.files.storage import storages
from pydantic import TypeAdapter

from recognition.models import Collection
from recognition.storage import deletion, features, folders
from recognition.storage.corpus import class_names
from recognition.vision import Corpus, Example

FOLDER = "snapshots"


@dataclass(frozen=True)
class CorpusSnapshot:
    examples: list[Example]
    background_class: int | None


AS_JSON = TypeAdapter(CorpusSnapshot)


def save(name: str, corpus: Corpus) -> None:
    snapshot = CorpusSnapshot(list(corpus.examples), corpus.background_class)
    storages["derived"].save(f"{FOLDER}/{name}", ContentFile(AS_JSON.dump_json(snapshot)))


def load(name: str, collection: Collection) -> Corpus:
    with storages["derived"].open(f"{FOLDER}/{name}") as file:
        snapshot = AS_JSON.validate_json(file.read())
    # The trash is included: an image deleted since is trained on, and masked at search.
    store = features.StoredImages(collection.images.only(*features.FIELDS, "collection"))
    return Corpus(snapshot.examples, store, snapshot.background_class, class_names(collection))


def delete(name: str) -> None:
    storages["derived"].delete(f"{FOLDER}/{name}")


def delete_unused() -> None:
    """Those that failed trainings leave."""
    names = set(folders.listing(storages["derived"], FOLDER)[1])
    for name in names - deletion.folders_in_training():
        delete(name)
