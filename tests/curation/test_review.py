import pytest
from django.urls import reverse
from PIL import Image, ImageDraw
from pytest_django.asserts import assertContains, assertNotContains

from recognition.curation import boxes, changes, duplicates, images, offers
from recognition.curation.boxes import LabelledBox
from recognition.errors import UserError
from recognition.models import Query
from recognition.pictures.decoding import decode
from recognition.pictures.fingerprint import fingerprint
from recognition.searching import queries
from recognition.storage import originals
from tests.pictures import textured


@pytest.fixture
def add_picture(add_image):
    def add(picture):
        image = add_image(picture)
        with originals.open_file(image) as file:
            image.fingerprint = fingerprint(decode(file))
        image.save()
        return image.pk

    return add


@pytest.fixture
def add_copy(add_picture):
    return lambda seed, width: add_picture(textured(seed).resize((width, width * 3 // 4)))


def waiting(collection):
    assert duplicates.refresh(collection) is None
    return duplicates.waiting(collection)


def test_a_dismissal_is_remembered_until_the_set_gains_a_copy(collection, add_copy):
    pair = [add_copy(0, 320), add_copy(0, 240)]
    add_copy(1, 320)
    assert waiting(collection) == [pair]
    dismissed = duplicates.dismiss(collection, pair)
    add_copy(2, 320)
    assert waiting(collection) == []
    changes.undo(dismissed)
    assert waiting(collection) == [pair]
    duplicates.dismiss(collection, pair)
    third = add_copy(0, 280)
    assert waiting(collection) == [[*pair, third]]


def invoice(number):
    page = Image.new("RGB", (800, 1100), "white")
    draw = ImageDraw.Draw(page)
    draw.rectangle((40, 40, 760, 120), "navy")
    draw.text((60, 160), f"Invoice {number}", "black", font_size=12)
    return page


def test_invoices_of_one_layout_are_no_copies(collection, add_picture, run_jobs, monkeypatch):
    monkeypatch.setattr(duplicates, "COMPARED_AT_ONCE", 4)
    invoices = [add_picture(invoice(10230 + number)) for number in range(8)]
    smaller = add_picture(invoice(10236).resize((600, 825)))
    assert duplicates.refresh(collection) == collection.jobs.get()
    run_jobs()
    assert waiting(collection) == [[invoices[6], smaller]]
    add_picture(textured(0))
    assert waiting(collection) == [[invoices[6], smaller]]


def test_lookalikes_whose_file_is_missing_wait_for_the_next_scan(collection, add_copy):
    pair = [add_copy(0, 320), add_copy(0, 240)]
    collection.images.filter(pk=pair[0]).update(source_path="/not/mounted.jpg")
    assert waiting(collection) == []
    collection.images.update(source_path="")
    add_copy(1, 320)
    assert waiting(collection) == [pair]


def test_two_editors_cannot_delete_every_copy(collection, add_copy):
    pair = [add_copy(0, 320), add_copy(0, 240)]
    duplicates.keep_only(collection, pair, pair[0])
    with pytest.raises(UserError, match="no longer there"):
        duplicates.keep_only(collection, pair, pair[1])
    assert (collection.images.live().get().pk, waiting(collection)) == (pair[0], [])


def test_a_large_collection_is_scanned_by_one_job(collection, add_copy, run_jobs, monkeypatch):
    monkeypatch.setattr(duplicates, "SCANNED_AT_ONCE", 1)
    pair = [add_copy(0, 320), add_copy(0, 240)]
    assert duplicates.refresh(collection) == duplicates.refresh(collection) == collection.jobs.get()
    run_jobs()
    assert waiting(collection) == [pair]


def test_an_accepted_photo_teaches_a_new_class_and_outlives_its_search(trained, ask, teammate):
    query = ask(7, teammate, area=(0.1, 0.1, 0.9, 0.9))
    offer = offers.offer(query, right=False, label="vase")
    assert ask(7).result.match is None
    offers.accept(offer)
    with pytest.raises(UserError, match="already been decided"):
        offers.decline(offer)
    queries.delete(Query.objects.all())
    image = trained.images.get(image_class__name="vase")
    assert boxes.of(image) == [LabelledBox("vase", (0.1, 0.1, 0.9, 0.9))]
    with originals.open_file(image) as file:
        assert len(file.read()) == image.file_size
    assert ask(7).result.match == "vase"


def test_undoing_an_acceptance_makes_the_offer_wait_again(trained, ask):
    offer = offers.offer(ask(0), right=True)
    assert offer.label == "mug"
    changes.undo(offers.accept(offer, "cup"))
    assert list(offers.waiting(trained)) == [offer]
    assert (trained.images.live().count(), trained.classes.count()) == (6, 3)
    offers.accept(offer)
    assert (trained.images.count(), trained.classes.get(name="mug").images.live().count()) == (7, 3)


def test_the_page_of_similar_images_names_its_source(as_owner, trained, ids):
    response = as_owner.post(reverse("similar", args=ids("mug-0")), follow=True)
    assertContains(response, "Images similar to mug-0.jpg", count=1)
    assertNotContains(response, "Is this right?")


def test_find_similar_leaves_the_image_itself_out(trained, owner, ids, ask):
    image = trained.images.get(name="mug-0.jpg")
    query = queries.create_similar(image, owner)
    for result in (query.result, queries.repeat(query).result):
        names = [found.name for found in result.images]
        assert (names[0], "mug-0.jpg" in names) == ("mug-1.jpg", False)
    assert image.pk in [found.id for found in ask(0).result.images]
    images.trash(trained, ids("mug-1"))
    alone = queries.create_similar(image, owner).result
    assert (alone.match, len(alone.images)) == (None, 4)
    assert "mug" not in [each.name for each in alone.classes]
