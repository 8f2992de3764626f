"""What the cascade relies on in every registered stage."""

import json

import cv2
import numpy as np
import pytest
from PIL import Image

from recognition.vision.cascade.evidence import Evidence
from recognition.vision.cascade.query import Query
from recognition.vision.classify.vectors import unit
from recognition.vision.features.base import Features
from recognition.vision.features.learned import Learned
from recognition.vision.features.registry import descriptors
from recognition.vision.retrieval.index_view import IndexView
from recognition.vision.retrieval.segment import Segment
from recognition.vision.settings import NETWORKS, TrainingSettings
from recognition.vision.stages.base import Stage
from recognition.vision.stages.registry import stage_names, stage_type
from tests.pictures import another_view, textured
from tests.vision.models import classes_of, corpus_of, picture_of

SIZE = 160, 120
CORPUS = corpus_of(
    {10 * n + v: (n, another_view(textured(n, SIZE), 2 * v)) for n in range(3) for v in range(3)}
)
CLASSES = classes_of(CORPUS)
QUERY = picture_of(another_view(textured(1, SIZE), 3))
REGISTERED = dict.fromkeys([*descriptors(), *stage_names(TrainingSettings(descriptors=descriptors().keys()))])
IMITATED = "an augmented network"


def thumbnail(embedder, picture):
    small = cv2.resize(picture.rgb, (8, 8), interpolation=cv2.INTER_AREA).ravel()
    return Features.whole(small, picture)


def vector_of(embedder, features):
    return unit(features.descriptors[0] - np.float32(128))


@pytest.fixture(
    scope="module",
    params=[
        pytest.param(name, marks=[pytest.mark.networks] if name in NETWORKS else [])
        for name in [*REGISTERED, IMITATED]
    ],
)
def name(request):
    with pytest.MonkeyPatch.context() as patch:
        if request.param == IMITATED:
            patch.setattr(Learned, "extract", thumbnail)
            patch.setattr(Learned, "vector", vector_of)
            patch.setattr(CORPUS.store, "_features", {})
        yield Learned.name if request.param == IMITATED else request.param


@pytest.fixture(scope="module")
def stage(name):
    return stage_type(name).fit(name, CORPUS, TrainingSettings(), lambda share: None)


@pytest.fixture(scope="module")
def segment(stage):
    return Segment.of(CORPUS, [stage])


def cues(stage, segments, classes=CLASSES, picture=QUERY):
    index_view = IndexView.of(segments, classes)
    return stage.cues(Evidence(Query.of(index_view, picture), index_view, "signatures"))


def leader(stage, segments, classes=CLASSES):
    found = cues(stage, segments, classes)
    logits = sum(prior.mean * found[cue] for cue, prior in stage.priors.items())
    return IndexView.of(segments, classes).class_ids[logits.argmax()]


def test_it_describes_itself(stage, name):
    assert [member for member in Stage.__protocol_attrs__ if not hasattr(stage, member)] == []
    assert stage.name == name and stage.title and stage.cost > 0
    assert json.loads(json.dumps(stage.facts)) == stage.facts
    assert all(prior.deviation > 0 for prior in stage.priors.values())


@pytest.mark.parametrize("picture", [QUERY, picture_of(Image.new("RGB", (90, 40)))], ids=["photo", "blank"])
def test_each_prior_has_a_cue_with_a_number_for_each_subject(stage, segment, picture):
    found = cues(stage, [segment], CLASSES | {0: None}, picture)
    assert found.keys() == stage.priors.keys()
    assert all(cue.shape == (4,) and np.isfinite(cue).all() for cue in found.values())


def test_its_priors_alone_rank_the_right_class_first(stage, segment):
    assert leader(stage, [segment]) == 1


def test_a_new_label_shows_at_once(stage, segment):
    assert leader(stage, [segment], CLASSES | dict.fromkeys([10, 11, 12], 77)) == 77


def test_one_image_is_enough_to_search(stage, segment):
    assert all(np.isfinite(cue).all() for cue in cues(stage, [segment], {10: 1}).values())


def test_two_segments_answer_as_one(stage, segment):
    halves = [Segment.of(CORPUS.subset(ids), [stage]) for ids in (list(CLASSES)[:4], list(CLASSES)[4:])]
    apart = cues(stage, halves)
    for cue, expected in cues(stage, [segment]).items():
        np.testing.assert_allclose(apart[cue], expected, atol=1e-4, err_msg=cue)


def test_it_reads_only_the_extractors_that_it_names(stage, monkeypatch):
    read, features = set(), CORPUS.store.features
    monkeypatch.setattr(CORPUS.store, "features", lambda *asked: read.add(asked[1]) or features(*asked))
    stage.index(CORPUS, lambda share: None)
    assert read == set(stage.extractors)


def test_it_answers_the_same_after_being_stored(stage, segment, tmp_path):
    stage.save(tmp_path / "model" / stage.name)
    segment.save(tmp_path / "segment")
    loaded = stage_type(stage.name).load(tmp_path / "model" / stage.name)
    np.testing.assert_equal(cues(loaded, [Segment.load(tmp_path / "segment")]), cues(stage, [segment]))
    assert {path.suffix for path in tmp_path.rglob("*.*")} <= {".npy", ".json"}
