import json
import shutil

import pytest
from PIL import Image

from recognition.vision import training
from recognition.vision.errors import ModelError, TrainingError
from recognition.vision.features.hog import Hog
from recognition.vision.model import Model
from recognition.vision.retrieval.segment import Segment
from recognition.vision.settings import TrainingSettings
from recognition.vision.training import pilot
from tests.pictures import textured
from tests.vision.models import corpus_of, picture_of, trained

CORPUS = corpus_of({n: (n, textured(n, (160, 120))) for n in range(2)})


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    trained(CORPUS, folder)
    return folder


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "model")


def test_parts_may_run_twice_and_give_the_same_model(original, tmp_path):
    for parts in training.training_plan(TrainingSettings()):
        for part in [*parts, *parts]:
            training.build_part(part.name, CORPUS, TrainingSettings(), tmp_path, lambda share: None)
    assert (tmp_path / "manifest.json").read_text() == (original / "manifest.json").read_text()


def test_only_kept_stages_are_stored_and_nothing_is_pickled(original):
    kept = {stage["name"] for stage in Model.load(original).summary["stages"] if stage["kept"]}
    assert {path.name for path in original.iterdir()} == kept | {"images", "cascade", "manifest.json"}
    assert {path.suffix for path in original.rglob("*.*")} == {".npy", ".json"}


def test_one_changed_byte_is_noticed(folder):
    path = folder / "sift/index/signatures.npy"
    path.write_bytes(path.read_bytes()[:-1] + bytes([path.read_bytes()[-1] ^ 1]))
    with pytest.raises(ModelError, match=r"signatures\.npy is damaged"):
        Model.load(folder)


@pytest.mark.parametrize("name", ["manifest.json", "images/ids.npy"])
def test_a_missing_file_is_named(folder, name):
    (folder / name).unlink()
    with pytest.raises(ModelError, match=f"{name} is missing"):
        Model.load(folder)


def test_a_later_format_is_refused(folder):
    (folder / "manifest.json").write_text(json.dumps({"format": 999}))
    with pytest.raises(ModelError, match="newer Treesight"):
        Model.load(folder)


def test_a_segment_is_checked_like_a_model(original, tmp_path):
    Model.load(original).index(CORPUS).save(tmp_path)
    assert Segment.load(tmp_path).images.ids.tolist() == [0, 1]
    (tmp_path / "sift/index/rows.npy").write_bytes(b"")
    with pytest.raises(ModelError, match="damaged"):
        Segment.load(tmp_path)


def test_images_with_no_keypoints_train(tmp_path):
    ramp = Image.linear_gradient("L")
    recognizer = trained(
        corpus_of({0: (0, ramp), 1: (1, ramp.transpose(Image.Transpose.ROTATE_90))}), tmp_path
    )
    assert recognizer.search(picture_of(textured(0))).match_class is None


def test_no_images_is_a_plain_error(tmp_path):
    with pytest.raises(TrainingError, match="no images"):
        trained(corpus_of({}), tmp_path)


def test_settings_put_descriptors_in_order_and_name_an_unknown_one():
    assert TrainingSettings(descriptors=["hog", "surf", "sift"]).without("surf").descriptors == (
        "sift",
        "hog",
    )
    with pytest.raises(ValueError, match="no descriptor 'orb'"):
        TrainingSettings(descriptors=["orb"])


def test_a_large_collection_builds_only_what_paid_on_a_sample(tmp_path, monkeypatch):
    monkeypatch.setattr(pilot, "LARGE", 5)
    monkeypatch.setattr(pilot, "SAMPLE", 3)
    corpus, described = corpus_of({n: (n, textured(n, (160, 120))) for n in range(6)}), set()
    extract = Hog.extract
    monkeypatch.setattr(Hog, "extract", lambda hog, picture: described.add(picture) or extract(hog, picture))
    recognizer = trained(corpus, tmp_path)
    assert len(described & {corpus.store.picture(n) for n in range(6)}) == 3
    assert {stage["name"]: stage["kept"] for stage in recognizer.model.summary["stages"]}["hog"] is False
    assert [recognizer.search(corpus.store.picture(n)).match_class for n in range(6)] == list(range(6))
    assert Hog() not in training.training_extractors(TrainingSettings(), images=6)
