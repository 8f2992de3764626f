"""What a page, an offer or a result means once the collection has changed under it."""

import io
import re

import pytest
from django.urls import reverse
from pytest_django.asserts import assertContains, assertNotContains

from recognition import importing
from recognition.curation import boxes, changes, classes, images, offers
from recognition.curation.boxes import LabelledBox
from recognition.errors import UserError
from recognition.models import Import
from recognition.searching import queries
from recognition.storage import originals
from tests.world import photo

MIDDLE = (0.25, 0.25, 0.75, 0.75)


@pytest.fixture
def mug(filled):
    return filled.classes.get(name="mug")


@pytest.fixture(params=["renamed", "merged", "merged twice"])
def supersede(request, mug):
    """Makes the mugs' class be called "cup"."""

    def run():
        if request.param == "renamed":
            return classes.update(mug, name="cup")
        source = mug
        for name in ["beaker", "cup"] if request.param == "merged twice" else ["cup"]:
            target = mug.collection.classes.create(name=name)
            classes.merge(source, target)
            source = target
        return None

    return run


def names(collection):
    return list(collection.classes.values_list("name", flat=True))


def fields(response):
    """What the page's inputs hold."""
    return dict(re.findall(r'<input [^>]*?name="(\w+)" value="([^"]*)"', response.text))


def test_an_offer_and_its_open_page_follow_the_class(as_owner, trained, ask, supersede):
    on_page, by_default = offers.offer(ask(0), right=True), offers.offer(ask(7), False, "MUG")
    sent = fields(as_owner.get(reverse("review", args=[trained.pk])))
    supersede()
    as_owner.post(reverse("decide_offer", args=[on_page.pk]), sent | {"decision": "accept"})
    offers.accept(by_default)
    assert names(trained) == ["book", "cup", "lamp"]
    assert trained.images.filter(image_class__name="cup").count() == 4


def test_an_offer_that_names_a_class_by_text_alone_follows_it(trained, ask, supersede):
    offer = offers.offer(ask(0), right=True)
    type(offer).objects.update(class_id=None)
    supersede()
    assert offers.current_label(offers.waiting(trained).get()) == "cup"


def test_an_old_result_names_and_links_the_class_of_today(as_owner, trained, ask, mug, supersede):
    query, old_link = ask(0), f"{reverse('images', args=[trained.pk])}?class={mug.pk}"
    supersede()
    assertContains(as_owner.get(reverse("result", args=[query.pk])), "<h2>cup</h2>")
    assertContains(as_owner.get(reverse("history", args=[trained.pk])), ">cup<")
    assertContains(as_owner.get(old_link), "mug-0.jpg")
    assert offers.offer(query, right=True).label == "cup"


def test_an_old_result_does_not_link_a_deleted_class(as_owner, trained, ask, mug):
    query, old_link = ask(0), f"{reverse('images', args=[trained.pk])}?class={mug.pk}"
    classes.delete(mug)
    assertNotContains(as_owner.get(reverse("result", args=[query.pk])), old_link)
    assertContains(as_owner.get(old_link, follow=True), "That class is no longer there.")


def test_advice_an_upload_and_boxes_follow_the_class(as_owner, filled, mug, supersede):
    book, shown = filled.images.get(name="book-0.jpg"), {"mug": mug.pk}
    advice = {"action": "relabel", "image": book.pk, "name": "mug", "shown_name": "mug", "shown_id": mug.pk}
    upload = {"files": [{"path": "a.jpg", "size": 1}], "options": {"label": "mug"}, "shown": shown}
    drawing = {"boxes": [{"label": "mug", "corners": MIDDLE}], "seen": [], "shown": shown}
    supersede()
    as_owner.post(reverse("edit_images", args=[filled.pk]), advice)
    as_owner.post(reverse("upload_start", args=[filled.pk]), upload, "application/json")
    as_owner.post(reverse("save_boxes", args=[book.pk]), drawing, "application/json")
    book.refresh_from_db()
    assert (book.image_class.name, Import.objects.filter(collection=filled).get().options["label"]) == (
        "cup",
        "cup",
    )
    assert (boxes.of(book), names(filled)) == ([LabelledBox("cup", MIDDLE)], ["book", "cup", "lamp"])


def test_a_conflict_follows_the_class_and_reads_as_settled(as_owner, filled, owner, supersede, run_jobs):
    for label in ("vase", "mug"):
        upload = importing.upload_at_once(filled, owner, [photo(7)], importing.ImportOptions(label=label))
        run_jobs()
    account = reverse("import", args=[upload.pk])
    assertNotContains(as_owner.get(account), "Settled")
    supersede()
    change = importing.resolve_conflict(importing.conflicts(filled).get(), use_new_label=True)
    assertContains(as_owner.get(account), "The picture is in “cup”.")
    changes.undo(change)
    assert importing.conflicts(filled).get().image.image_class.name == "vase"


def test_another_spelling_joins_the_class(filled, owner, ids, mug, run_jobs):
    assert images.relabel(filled, ids("book-0"), "MUG").summary == "Labelled 1 image “mug”."
    upload = importing.upload_at_once(filled, owner, [photo(7)], importing.ImportOptions(label="Mug"))
    run_jobs()
    upload.refresh_from_db()
    assert "“Mug” as “mug”" in " ".join(upload.notes)
    with pytest.raises(UserError, match="already a class “lamp”"):
        classes.update(mug, name="Lamp")
    classes.update(mug, name="Mug")
    assert (set(names(filled)), mug.images.count()) == ({"book", "lamp", "Mug"}, 4)


def test_an_offer_of_a_stored_photo_overrules_nothing(trained, owner):
    image = trained.images.get(name="mug-0.jpg")
    boxes.replace(image, [LabelledBox("mug", MIDDLE)])
    with originals.open_file(image) as file:
        query = queries.create(trained, owner, io.BytesIO(file.read()))
    change = offers.accept(offers.offer(query, right=False, label="vase"))
    assert change.summary == "The collection already had that photo, as mug-0.jpg. It stays in “mug”."
    assert (boxes.of(image), names(trained)) == ([LabelledBox("mug", MIDDLE)], ["book", "lamp", "mug"])


def test_an_upload_resumes_with_its_options_unless_they_are_given_anew(collection, owner):
    def start(**options):
        files = [importing.Announced(path="a.jpg", size=5)]
        kept = importing.start_upload(collection, owner, files, importing.ImportOptions(**options)).options
        return kept["label"], kept["test"]

    assert start(label="mug", test=True) == start() == ("mug", True)
    assert start(test=False) == ("mug", False)


def test_an_older_class_form_saves_only_what_was_typed_in_it(as_owner, mug):
    url = reverse("edit_class", args=[mug.pk])
    page = as_owner.get(reverse("images", args=[mug.collection_id]), {"class": mug.pk})
    sent = {key: value for key, value in fields(page).items() if key.startswith("seen_")}
    sent |= {"name": "mug", "notes": "", "link": ""}
    classes.update(mug, name="cup", notes="Theirs", background=True)
    assertContains(as_owner.post(url, sent | {"notes": "Mine"}), "changed the notes", status_code=400)
    as_owner.post(url, sent | {"link": "example.com"})
    mug.refresh_from_db()
    assert (mug.name, mug.notes, mug.link) == ("cup", "Theirs", "https://example.com")
    assert mug.collection.background_class == mug


def test_an_older_settings_form_keeps_a_colleagues_name(as_owner, collection):
    url = reverse("collection_settings", args=[collection.pk])
    sent = fields(as_owner.get(url)) | {"name": "Shop", "description": ""}
    as_owner.post(url, sent | {"name": "Store"})
    as_owner.post(url, sent | {"description": "Mine"})
    assertContains(as_owner.post(url, sent | {"name": "Stall"}), "changed the name")
    collection.refresh_from_db()
    assert (collection.name, collection.description) == ("Store", "Mine")


def test_a_trash_that_has_grown_is_not_emptied_from_an_older_page(as_owner, filled, ids):
    images.trash(filled, ids("mug"))
    sent = fields(as_owner.get(reverse("images", args=[filled.pk]), {"class": "trash"}))
    images.trash(filled, ids("book"))
    answer = as_owner.post(reverse("empty_trash", args=[filled.pk]), sent, follow=True)
    assertContains(answer, "The trash has changed")
    assert len(ids()) == 6
