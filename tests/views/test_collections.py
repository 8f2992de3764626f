import io

from django.urls import reverse
from django.utils import timezone
from PIL import Image
from pytest_django.asserts import assertContains, assertNotContains, assertRedirects

from recognition import access, overview
from recognition.models import Collection, Job, Role
from recognition.storage import originals
from tests.pictures import textured


def test_an_empty_site_offers_the_sample(as_owner):
    assertContains(as_owner.get(reverse("home")), "Try the sample")


def test_a_second_click_on_the_sample_makes_no_second_one(as_owner):
    assert as_owner.post(reverse("create_sample")).url == as_owner.post(reverse("create_sample")).url


def test_home_lists_only_ones_own_collections(as_owner, collection, outsider):
    access.create_collection("Secret", outsider)
    response = as_owner.get(reverse("home"))
    assertContains(response, "Shop")
    assertNotContains(response, "Secret")


def test_a_card_shows_one_image_of_each_class_first_and_no_trash(filled, django_assert_num_queries):
    filled.images.filter(name="book-0.jpg").update(trashed_at=timezone.now())
    with django_assert_num_queries(1):
        [card] = overview.cards(Collection.objects.all())
    names = [filled.images.get(pk=pk).name for pk in card["covers"]]
    assert names == ["book-1.jpg", "lamp-0.jpg", "mug-0.jpg", "mug-1.jpg", "lamp-1.jpg"]
    assert (card["image_count"], card["class_count"]) == (5, 3)


def test_a_new_collection_is_ones_own_and_asks_for_images(as_owner, owner):
    response = as_owner.post(reverse("new_collection"), {"name": "Stamps"})
    collection = Collection.objects.get(name="Stamps")
    assertRedirects(response, reverse("upload", args=[collection.pk]))
    assert access.role_of(owner, collection) == Role.OWNER


def test_a_name_is_used_once(as_owner, collection):
    assertContains(as_owner.post(reverse("new_collection"), {"name": "Shop"}), "That name is taken")


def test_images_are_listed_by_class(as_owner, filled, add_image):
    add_image(textured(9), name="loose.jpg")

    def names(choice):
        response = as_owner.get(reverse("images", args=[filled.pk]), {"class": choice})
        return [image.name for image in response.context["images"]]

    assert names(filled.classes.get(name="mug").pk) == ["mug-0.jpg", "mug-1.jpg"]
    assert names("none") == ["loose.jpg"]
    assert len(names("")) == 7


def test_the_gallery_makes_no_query_for_each_image(
    as_owner, collection, add_image, django_assert_max_num_queries
):
    for number in range(70):
        add_image(textured(0, (16, 16)), f"class {number}")
    with django_assert_max_num_queries(25):
        response = as_owner.get(reverse("images", args=[collection.pk]))
    assertContains(response, "1 of 2", count=2)


def test_a_training_shows_its_stage_and_then_why_it_failed(as_owner, filled):
    url = reverse("search", args=[filled.pk])
    assertContains(as_owner.get(url), "Train now")
    as_owner.post(reverse("train", args=[filled.pk]))
    filled.jobs.update(state=Job.State.RUNNING, stage="Growing the tree", progress=0.4)
    assertContains(as_owner.get(url), "Growing the tree")
    filled.jobs.update(state=Job.State.FAILED, error="The disk is full.")
    assertContains(as_owner.get(url), "The disk is full.")


def test_a_preview_is_upright_private_and_without_metadata(as_owner, add_image):
    exif, file = Image.Exif(), io.BytesIO()
    exif[0x0112] = 6
    exif.get_ifd(0x8825)[2] = (51.0, 30.0, 0.0)
    textured(0).save(file, "JPEG", exif=exif)
    image = add_image(textured(0))
    image.content_hash = originals.save(file)
    image.save()
    url = reverse("preview", args=[image.pk])

    response = as_owner.get(url)

    preview = Image.open(io.BytesIO(response.getvalue()))
    assert preview.size == (240, 320)
    assert not preview.getexif()
    assert "private" in response["Cache-Control"]
    assert as_owner.get(url, headers={"If-None-Match": response["ETag"]}).status_code == 304


def test_an_original_that_is_gone_is_not_found(as_owner, add_image, tmp_path):
    image = add_image(textured(0), source_path=str(tmp_path / "unmounted.jpg"))
    assert as_owner.get(reverse("thumbnail", args=[image.pk])).status_code == 404
