"""A page tells what happened, where the user is looking."""

from django.urls import reverse
from pytest_django.asserts import assertContains, assertNotContains

from recognition import batch_search, importing
from recognition.jobs import control
from recognition.models import BatchSearch, Import, Query
from recognition.reports import runs
from tests.pictures import encoded, textured
from tests.world import photo

AMBIGUOUS = {
    "matched": False,
    "match": None,
    "match_image": None,
    "reason": "ambiguous",
    "candidates": ["mug", "book"],
}


def test_a_part_leaves_the_saved_answer_and_the_way_back_to_it(as_owner, query):
    url = reverse("result", args=[query.pk])
    parts = {as_owner.post(url, {"area": "[0, 0, 0.1, 0.1]"})["HX-Push-Url"] for _ in range(2)}
    saved = Query.objects.get(pk=query.pk)
    assert (saved.answer, saved.area, Query.objects.count()) == (query.answer, None, 2)
    Query.objects.update(options={"top": 12})
    assert as_owner.post(parts.pop(), {"area": "null"})["HX-Push-Url"] == url


def test_history_tells_one_of_these_from_no_match(as_owner, query):
    Query.objects.update(answer=query.answer | AMBIGUOUS)
    url = reverse("history", args=[query.collection_id])
    assertContains(as_owner.get(url, {"show": "ambiguous"}), "One of these: mug, book")
    assertNotContains(as_owner.get(url, {"show": "unmatched"}), str(query.pk))


def test_a_batch_tells_one_of_these_from_no_match(as_owner, trained, owner, run_jobs, monkeypatch):
    describe = batch_search.describe
    monkeypatch.setattr(
        batch_search,
        "describe",
        lambda *given, **named: describe(*given, **named).model_copy(update=AMBIGUOUS),
    )
    batch = importing.upload_at_once(trained, owner, [photo()], importing.ImportOptions(), model=BatchSearch)
    run_jobs()
    page = as_owner.get(reverse("batch", args=[batch.pk]))
    assertContains(page, "One of these", count=2)
    assertNotContains(page, "No match")
    assertContains(as_owner.get(reverse("batch_csv", args=[batch.pk])), '"no match","","","","It fits mug or')


def test_each_study_shows_how_its_own_last_try_ended(as_owner, trained, run_jobs):
    runs.start_study(trained, "curves")
    run_jobs()
    control.cancel(runs.start_study(trained, "trees"))
    trees, _, curves = as_owner.get(reverse("studies", args=[trained.pk])).text.partition('id="curves"')
    assert "It was cancelled." in trees.partition('id="trees"')[2]
    assert "The curves need two classes" in curves


def test_an_import_that_waits_for_an_answer_is_linked_until_it_has_one(as_owner, collection, upload):
    link = upload({f"photos/things/{seed}.jpg": encoded(textured(seed)) for seed in range(2)})
    pages = [reverse(name, args=[collection.pk]) for name in ("search", "images")]
    for page in pages:
        assertContains(as_owner.get(page), link)
    assertContains(as_owner.get("/"), "Needs an answer")
    importing.answer(Import.objects.get(), "none")
    for page in pages:
        assertNotContains(as_owner.get(page), link)
