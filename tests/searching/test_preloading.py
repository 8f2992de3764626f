from recognition.searching.preloading import preload
from recognition.searching.recognizers import current
from recognition.vision.model import Model
from recognition.vision.recognizer import Recognizer


def test_an_active_model_is_loaded_once_and_before_any_search(trained, monkeypatch):
    done = preload(set())
    assert done == {trained.active_version_id}
    monkeypatch.delattr(Model, "load")
    monkeypatch.delattr(Recognizer, "search")
    assert preload(done) == done
    assert current(trained).version == 1
