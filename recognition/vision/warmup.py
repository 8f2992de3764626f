"""Indexes and finds one made-up picture, so that kernels are compiled or loaded before a user waits."""

from recognition.pictures.picture import made_up_picture
from recognition.vision.cascade.evidence import Evidence
from recognition.vision.cascade.query import Query
from recognition.vision.corpus import Corpus, Example
from recognition.vision.features.registry import HEAD
from recognition.vision.held_pictures import HeldPictures
from recognition.vision.retrieval.catalog import Catalog
from recognition.vision.retrieval.segment import Segment
from recognition.vision.settings import TrainingSettings
from recognition.vision.stages.tree import KeypointStage


def warm_up() -> None:
    picture = made_up_picture((240, 180))
    corpus = Corpus([Example(0, 0, 0)], HeldPictures({0: picture}))
    stages = [KeypointStage.fit(name, corpus, TrainingSettings(), lambda share: None) for name in HEAD]
    catalog = Catalog.of([Segment.of(corpus, stages)], {0: 0})
    evidence = Evidence(Query.stored(catalog, corpus.store, 0), catalog, "signatures")
    for stage in stages:
        evidence.add(stage)
