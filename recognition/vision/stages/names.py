"""The classes' names as a network reads them. A name holds in any shop and any light, as a photo does not."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from recognition.vision.classify.vectors import unit
from recognition.vision.corpus import Corpus
from recognition.vision.features.base import Embedder
from recognition.vision.retrieval.index_view import IndexView

NAME_CUES = ("name", "plain_name", "usual_name")
MIN_NAMES, MAX_NAMES = 8, 2000
MANY_NAMES, PROBED = 100, 24
PICTURES_A_NAME = 8
# Once both are centred, a name that fits its pictures has a cosine of about 0.3 with them, and a code 0.
DESCRIPTIVE = 0.12
# Plain cosines of text and pictures lie about here, and spread a third as much as those of two pictures.
USUAL_PLAIN, PLAIN_SCALE = 0.1, 3
# The usual whitened cosine of a match, and how much a name's cosine rises with that.
USUAL_CENTRE, NAME_SHARE = 0.6, 0.6


@dataclass(frozen=True, eq=False)
class Names:
    """`class_ids` is sorted. `levels` has the cosine of each name with its class's own pictures."""

    class_ids: np.ndarray
    vectors: np.ndarray
    levels: np.ndarray
    mean_name: np.ndarray
    mean_picture: np.ndarray

    @classmethod
    def fit(cls, corpus: Corpus, embedder: Embedder) -> Names | None:
        """None unless most of the names describe their classes' pictures."""
        members = defaultdict(list)
        for example in corpus.examples:
            if example.class_id is not None and _words(corpus.class_names.get(example.class_id, "")):
                members[example.class_id].append(example)
        if not MIN_NAMES <= len(members) <= MAX_NAMES:
            return None
        class_ids = sorted(members)
        texts = [_words(corpus.class_names[class_id]) for class_id in class_ids]
        pictures = [
            np.stack([embedder.vector(corpus.object_features(each, embedder)) for each in examples])
            for examples in (members[class_id][:PICTURES_A_NAME] for class_id in class_ids)
        ]
        plain = np.stack([each.mean(axis=0) for each in pictures])
        mean_picture = plain.mean(axis=0)
        centred = np.stack([unit(each - mean_picture).mean(axis=0) for each in pictures])

        def read(chosen: slice) -> Names | None:
            if (vectors := embedder.text_vectors(texts[chosen])) is None:
                return None
            mean_name, levels = vectors.mean(axis=0), np.vecdot(vectors, plain[chosen])
            fits = np.vecdot(unit(vectors - mean_name), centred[chosen]) >= DESCRIPTIVE
            names = cls(
                np.array(class_ids[chosen])[fits], vectors[fits], levels[fits], mean_name, mean_picture
            )
            return names if fits.mean() >= 0.5 else None

        # A sample spares a large collection from reading names that say nothing.
        if len(texts) > MANY_NAMES and read(slice(None, None, len(texts) // PROBED)) is None:
            return None
        return read(slice(None))

    def cues(self, vector: np.ndarray, centre: np.ndarray, index_view: IndexView) -> np.ndarray:
        """(`NAME_CUES`, subjects): what a name says beyond `centre`, so an unnamed class loses nothing."""
        places = np.searchsorted(self.class_ids, index_view.class_ids).clip(max=len(self.class_ids) - 1)
        centred, plain = self._centred @ unit(vector - self.mean_picture), self.vectors @ vector
        expected = NAME_SHARE * (centre - USUAL_CENTRE)
        cues = [
            centred[places] - NAME_SHARE * centre,
            PLAIN_SCALE * (plain - USUAL_PLAIN)[places] - expected,
            PLAIN_SCALE * (plain - self.levels)[places] - expected,
        ]
        return np.where(self.class_ids[places] == index_view.class_ids, cues, 0)

    @cached_property
    def _centred(self) -> np.ndarray:
        return unit(self.vectors - self.mean_name)


def _words(name: str) -> str:
    """Empty for a name that is only a code."""
    words = " ".join(re.split(r"[\s_-]+", name)).strip()
    return words if re.search(r"[^\W\d]{3}|[^\W\x00-\x7f]", words) else ""
