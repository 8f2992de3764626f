"""Indexes and finds one made-up picture, so that kernels are compiled or loaded before a user waits."""

from recognition.pictures.picture import made_up_picture
from recognition.vision.cascade.evidence import Evidence
from recognition.vision.cascade.query import Query
from recognition.vision.corpus import Corpus, Example
from recognition.vision.features.registry import HEAD
from recognition.vision.features.stored import MemoryStore
from recognition.vision.retrieval.index_view import IndexView
from recognition.vision.retrieval.segment import Segment
from recognition.vision.settings import TrainingSettings
from recognition.vision.stages.tree import KeypointStage


def warm_up() -> None:
    picture = made_up_picture((240, 180))
    corpus = Corpus([Example(0, 0, 0)], MemoryStore({0: picture}))
    stages = [KeypointStage.fit(name, corpus, TrainingSettings(), lambda share: None) for name in HEAD]
    index_view = IndexView.of([Segment.of(corpus, stages)], {0: 0})
    evidence = Evidence(Query.stored(index_view, corpus.store, 0), index_view, "signatures")
    for stage in stages:
        evidence.add(stage)
