"""Indexes and finds one made-up picture, so that kernels are compiled or loaded before a user waits."""

import cv2
import numpy as np

from recognition.vision.cascade.evidence import Evidence
from recognition.vision.cascade.query import Query
from recognition.vision.corpus import Corpus, Example
from recognition.vision.features.registry import HEAD, descriptors
from recognition.vision.held_pictures import HeldPictures
from recognition.vision.picture import Picture
from recognition.vision.retrieval.catalog import Catalog
from recognition.vision.retrieval.segment import Segment
from recognition.vision.retrieval.stage import Stage
from recognition.vision.settings import TrainingSettings


def made_up_picture(size: tuple[int, int] = (640, 480)) -> Picture:
    noise = np.random.default_rng(0).integers(256, size=(48, 64, 3), dtype=np.uint8)
    return Picture.of(cv2.resize(noise, size, interpolation=cv2.INTER_CUBIC))


def warm_up() -> None:
    picture = made_up_picture((240, 180))
    corpus = Corpus([Example(0, 0, 0)], HeldPictures({0: picture}))
    stages = [
        Stage.learn(corpus, descriptors()[name], TrainingSettings(), lambda share: None) for name in HEAD
    ]
    catalog = Catalog.of([Segment.of(corpus, stages)], {0: 0})
    evidence = Evidence(Query.stored(catalog, corpus.store, 0), catalog, "signatures")
    for stage in stages:
        evidence.add(stage)
