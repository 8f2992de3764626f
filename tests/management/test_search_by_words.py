import io
import json
from contextlib import nullcontext
from types import SimpleNamespace

import pytest
from django.core.management import CommandError, call_command

from tests.pictures import another_view, textured
from tests.searching.shop import stock


def run(*words):
    call_command(*map(str, words), stdout=(out := io.StringIO()))
    return out.getvalue()


@pytest.fixture
def mug(tmp_path, monkeypatch):
    # Other threads would not see the test's transaction.
    in_turn = nullcontext(SimpleNamespace(map=map))
    monkeypatch.setattr("recognition.management.commands.search.thread_pool", lambda _: in_turn)
    another_view(textured(0)).save(path := tmp_path / "mug.jpg")
    return path


def test_each_text_gets_an_answer_with_a_photos_keys(trained, mug):
    lines = run("search", "Shop", "--text", "lamp", "--text", "sofa", "--json", "--top", 1).splitlines()
    lamp, sofa = map(json.loads, lines)
    assert lamp.keys() == json.loads(run("search", "Shop", mug, "--json")).keys()
    assert (lamp["match"], lamp["regions"], lamp["reason"]) == (None, [], "words")
    assert [each["name"] for each in lamp["classes"] + lamp["images"]] == ["lamp", "lamp-0.jpg"]
    assert sofa["images"] == []


def test_filters_and_sorting_need_no_model(collection):
    stock(collection)
    printed = run("search", "Shop", "--text", "", "--filter", "Brand=Arla", "--sort=-Price")
    assert printed.index("cream.jpg") < printed.index("milk.jpg")
    assert "juice" not in printed


def test_words_narrow_a_photo(trained, mug):
    answer = json.loads(run("search", "Shop", mug, "--words", "book", "--json"))
    assert [each["name"] for each in answer["classes"]] == ["book"]


@pytest.mark.parametrize(
    "words", [[], ["a.jpg", "--text", "a"], ["a.jpg", "--sort", "title"], ["--text", "a", "--filter", "b"]]
)
def test_what_does_not_go_together_is_refused(collection, words):
    with pytest.raises(CommandError):
        run("search", "Shop", *words)


def test_everywhere(trained, mug):
    assert "mug  in Shop" in run("search_everywhere", mug)
    [found] = json.loads(run("search_everywhere", "--text", "lamp", "--json"))["results"]
    assert (found["collection"]["name"], found["count"]) == ("Shop", 2)
    with pytest.raises(SystemExit):
        run("search_everywhere", mug.with_name("missing.jpg"))
