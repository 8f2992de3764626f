from unittest.mock import patch

from recognition.searching.recognizers import preload
from recognition.searching.search import search
from recognition.vision.model import Model
from recognition.vision.recognizer import Recognizer
from tests.world import photo


def watching_searches():
    return patch.object(Recognizer, "search", autospec=True, side_effect=Recognizer.search)


def test_the_first_search_finds_the_model_loaded(trained, monkeypatch):
    assert preload(set()) == {trained.active_version_id}
    monkeypatch.delattr(Model, "load")
    assert search(trained, photo()).match == "mug"


def test_a_model_is_warmed_up_by_one_search(trained, caplog):
    with watching_searches() as searches:
        preload(preload(set()))
    assert searches.call_count == 1
    assert not caplog.records


def test_a_failure_is_logged_and_does_not_stop_the_process(trained, caplog):
    with patch.object(Recognizer, "search", side_effect=OSError):
        assert preload(set()) == {trained.active_version_id}
    assert "will be loaded by its first search" in caplog.text
