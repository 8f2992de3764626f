"""An embedding of the whole picture as a stage: a pretrained network's, or the palette."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, cast

import numpy as np

from recognition.vision import persistence
from recognition.vision.classify.sampling import even_sample
from recognition.vision.corpus import Corpus, Example, Progress
from recognition.vision.features.base import Embedder, Extractor, signed_bytes
from recognition.vision.features.palette import PALETTE
from recognition.vision.features.registry import descriptors
from recognition.vision.features.swatches import SWATCHES
from recognition.vision.retrieval.vectors import Vectors
from recognition.vision.settings import TrainingSettings
from recognition.vision.stages.base import Cues, Prior
from recognition.vision.stages.gallery import Gallery
from recognition.vision.stages.names import NAME_CUES, Names
from recognition.vision.studio import SYNTHETIC_SCENES, are_studio

if TYPE_CHECKING:
    from recognition.vision.cascade.evidence import Evidence

EXTRACTOR, FITTED = "extractor", "fitted"
MAX_SYNTHETIC = 64
ENOUGH_PHOTOS = 3
CATALOGUE_SHARE = 0.25
# Cues are in tenths of a cosine, from about where a match begins.
STEP = 0.1
USUAL_COSINE, USUAL_WHITENED = 0.7, 0.4
LARGE_CLASS = 16
MAX_MARGIN = 0.3
CUES = ("centre", "nearest", "cosine", "lead", "margin", "gap", "part", "side", "size", *NAME_CUES)
PALETTE_CUES = ("centre", "nearest", "lead", "margin", "gap", "side")


@dataclass(frozen=True, eq=False)
class EmbeddingFit:
    """`synthetic` is for `Gallery`. `closer` is whether queries get the embedder's closer look."""

    synthetic: np.ndarray
    closer: bool
    names: Names | None


@dataclass(frozen=True, eq=False)
class EmbeddingStage:
    embedder: Embedder
    fitted: EmbeddingFit

    @property
    def name(self) -> str:
        return self.embedder.name

    @property
    def title(self) -> str:
        return self.embedder.title

    @property
    def cost(self) -> float:
        return self.embedder.cost

    @property
    def extractors(self) -> list[Extractor]:
        return [self.embedder]

    @property
    def priors(self) -> dict[str, Prior]:
        priors = {f"{self.name}.{cue}": Prior(0.3, 0.3) for cue in CUES}
        # Leaving an image out makes its class the smaller one, which trials must not learn from.
        return priors | {f"{self.name}.size": Prior(0.3, 0.01)}

    @property
    def facts(self) -> dict[str, Any]:
        return {"names": len(self.fitted.names.class_ids) if self.fitted.names else 0}

    @staticmethod
    def embedder_named(name: str) -> Embedder:
        return cast(Embedder, descriptors()[name])

    @classmethod
    def fit(cls, name: str, corpus: Corpus, settings: TrainingSettings, progress: Progress) -> Self:
        embedder, studio = cls.embedder_named(name), _seen_in_a_studio_only(corpus)
        is_catalogue = len(studio) >= CATALOGUE_SHARE * len(corpus.examples)
        synthetic = even_sample(
            studio, MAX_SYNTHETIC if is_catalogue else 0, np.random.default_rng(settings.seed)
        )
        width = len(embedder.vector(corpus.object_features(corpus.examples[0], embedder)))
        residuals = [np.empty((0, width), np.float32)]
        for done, example in enumerate(synthetic):
            progress(done / len(synthetic))
            scenes = (
                corpus.store.features(example.image_id, embedder, each) for each in (None, *SYNTHETIC_SCENES)
            )
            vectors = np.stack([embedder.vector(scene) for scene in scenes])
            residuals.append(vectors - vectors.mean(axis=0))
        # A name fits a studio picture better than a photo, so a few photos must not lower its level.
        names = Names.fit(_without_photos_of(studio, corpus) if is_catalogue else corpus, embedder)
        return cls(embedder, EmbeddingFit(np.concatenate(residuals), is_catalogue, names))

    def index(self, corpus: Corpus, progress: Progress) -> Vectors:
        rows = []
        for done, example in enumerate(corpus.examples):
            progress(done / len(corpus.examples))
            rows.append(signed_bytes(self.embedder.vector(corpus.object_features(example, self.embedder))))
        return Vectors(np.stack(rows))

    def cues(self, evidence: Evidence) -> Cues:
        index_view = evidence.index_view
        embedder = self.embedder.closer() if self.fitted.closer else self.embedder
        vector = embedder.vector(evidence.query.extract(embedder))
        gallery = index_view.learned(self, lambda: Gallery.of(index_view, self.name, self.fitted.synthetic))
        by_row, centre = gallery.cosines(vector, index_view)
        plain = np.concatenate([index.cosines(vector) for index in index_view.indexes(self.name)])
        evidence.image_scores += np.maximum(by_row, 0) / STEP
        names = self.fitted.names
        of_names = (
            names.cues(vector, centre, index_view) if names else np.zeros((len(NAME_CUES), len(centre)))
        )
        ahead = index_view.margins(centre)
        cues = (
            centre - USUAL_WHITENED,
            index_view.best_of_subjects(by_row) - USUAL_WHITENED,
            index_view.best_of_subjects(plain) - USUAL_COSINE,
            centre - index_view.baseline(centre),
            ahead.clip(0, MAX_MARGIN),
            ahead.clip(max=0),
            *gallery.contrasts(centre, index_view),
            # A mean of many pictures is nearer to anything like them than one picture is.
            -STEP * np.log(index_view.sizes.clip(1, LARGE_CLASS)),
            *of_names,
        )
        named = {f"{self.name}.{key}": cue for key, cue in zip(CUES, cues, strict=True)}
        return {key: named[key] / STEP for key in self.priors}

    def save(self, folder: Path) -> None:
        persistence.save(folder / EXTRACTOR, self.embedder)
        persistence.save(folder / FITTED, self.fitted)

    @classmethod
    def load(cls, folder: Path) -> Self:
        embedder = persistence.load(folder / EXTRACTOR, type(cls.embedder_named(folder.name)))
        return cls(embedder, persistence.load(folder / FITTED, EmbeddingFit))


class PaletteStage(EmbeddingStage):
    """Goes with the networks. Colours change with the light, so their plain likeness says nothing."""

    @property
    def priors(self) -> dict[str, Prior]:
        return {f"{self.name}.{cue}": Prior(0.1, 0.3) for cue in PALETTE_CUES}

    @staticmethod
    def embedder_named(name: str) -> Embedder:
        return PALETTE


def _without_photos_of(studio: list[Example], corpus: Corpus) -> Corpus:
    class_ids = {each.class_id for each in studio}
    return replace(corpus, examples=studio + [e for e in corpus.examples if e.class_id not in class_ids])


def _seen_in_a_studio_only(corpus: Corpus) -> list[Example]:
    """The studio pictures of things that have hardly any ordinary photos."""
    copies = corpus.each_features(SWATCHES, lambda share: None)
    swatches = np.concatenate([each.descriptors for each in copies])
    pairs = list(zip(corpus.examples, are_studio(swatches), strict=True))
    photos: Counter[int | None] = Counter(
        each.class_id for each, studio in pairs if not studio and each.class_id is not None
    )
    return [each for each, studio in pairs if studio and photos[each.class_id] < ENOUGH_PHOTOS]
