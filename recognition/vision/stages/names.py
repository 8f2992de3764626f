"""The classes' names as a network reads them. "Red Delicious" says what one studio picture cannot."""

import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from recognition.vision.classify.vectors import unit
from recognition.vision.corpus import Corpus
from recognition.vision.features.embedding import Embedder
from recognition.vision.retrieval.catalog import Catalog

MIN_NAMES, MAX_NAMES = 8, 2000
MANY_NAMES, PROBED = 100, 24
# A class with more photos than this shows better than its name what it looks like.
FEW_IMAGES = 3
# A name that fits its own pictures has a cosine of about 0.3 with them, and a code has about 0.
DESCRIPTIVE = 0.12


@dataclass(frozen=True, eq=False)
class Names:
    """`class_ids` is sorted. `vectors` has each name less the names' mean. `mean` is the pictures'."""

    class_ids: np.ndarray
    vectors: np.ndarray
    mean: np.ndarray

    @classmethod
    def fit(cls, corpus: Corpus, embedder: Embedder) -> Names | None:
        """None unless most of the small classes have names that describe their pictures."""
        members = defaultdict(list)
        for example in corpus.examples:
            if example.class_id is not None and _words(corpus.class_names.get(example.class_id, "")):
                members[example.class_id].append(example)
        small = sum(len(examples) <= FEW_IMAGES for examples in members.values())
        if not MIN_NAMES <= len(members) <= MAX_NAMES or 2 * small < len(members):
            return None
        class_ids = np.array(sorted(members))
        texts = [_words(corpus.class_names[class_id]) for class_id in class_ids.tolist()]
        examples = (members[class_id][0] for class_id in class_ids.tolist())
        pictures = np.stack([embedder.vector(corpus.taught_features(each, embedder)) for each in examples])
        mean = pictures.mean(axis=0)

        def read(chosen: slice) -> Names:
            vectors = embedder.text_vectors(texts[chosen])
            if vectors is None:
                return cls(class_ids[:0], pictures[:0], mean)
            vectors = unit(vectors - vectors.mean(axis=0))
            fits = (vectors * unit(pictures[chosen] - mean)).sum(axis=1) >= DESCRIPTIVE
            return cls(class_ids[chosen][fits], vectors[fits], mean)

        # A sample spares a large collection from reading names that say nothing.
        if (
            len(texts) > MANY_NAMES
            and len(read(slice(None, None, len(texts) // PROBED)).class_ids) < PROBED / 2
        ):
            return None
        names = read(slice(None))
        return names if len(names.class_ids) >= len(texts) / 2 else None

    def cosines(self, vector: np.ndarray, catalog: Catalog) -> tuple[np.ndarray, np.ndarray]:
        """For each subject, the cosine of `vector` with its name, and whether it has one."""
        places = np.searchsorted(self.class_ids, catalog.class_ids).clip(max=len(self.class_ids) - 1)
        return (self.vectors @ unit(vector - self.mean))[places], self.class_ids[places] == catalog.class_ids


def _words(name: str) -> str:
    """Empty for a name that is only a code."""
    words = " ".join(re.split(r"[\s_-]+", name)).strip()
    return words if re.search(r"[^\W\d]{3}|[^\W\x00-\x7f]", words) else ""
