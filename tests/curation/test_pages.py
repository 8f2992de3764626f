import pytest
from django.core.files.storage import default_storage
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from pytest_django.asserts import assertContains, assertNotContains

from recognition import access
from recognition.curation import boxes, classes, images, offers
from recognition.models import Image, ImageClass, Membership, Role
from tests.pictures import textured


def generate(collection, count):
    made = ImageClass.objects.bulk_create(
        ImageClass(collection=collection, name=f"kind {count}-{number}") for number in range(count)
    )
    Image.objects.bulk_create(
        Image(collection=collection, image_class=each, name=f"{each}.jpg", width=9, height=9) for each in made
    )


@pytest.fixture
def edit(as_owner, collection):
    return lambda **values: as_owner.post(reverse("edit_images", args=[collection.pk]), values, follow=True)


@pytest.mark.parametrize(
    ("text", "found"),
    [("MUG 1", ["mug-1.jpg"]), ("e\u0301TE", ["x.jpg"]), ("shelf", ["x.jpg"]), ("%", []), ("(é", [])],
)
def test_images_are_found_by_name_folder_or_class(as_owner, filled, add_image, text, found):
    add_image(textured(9), "Éte", "x.jpg", path="shelf/x.jpg")
    response = as_owner.get(reverse("images", args=[filled.pk]), {"q": text})
    assert [image.name for image in response.context["images"]] == found


def test_the_queries_do_not_grow_with_the_collection(as_owner, collection, edit):
    def count():
        with CaptureQueriesContext(connection) as queries:
            as_owner.get(reverse("images", args=[collection.pk]), {"q": "kind"})
            edit(action="relabel", name=f"all {collection.images.count()}", all=collection.images.count())
        return len(queries)

    generate(collection, 3)
    count()
    generate(collection, 3 + 1)
    few = count()
    generate(collection, 300)
    assert count() == few


def test_select_all_takes_the_whole_view_and_only_as_it_was_seen(filled, edit):
    assertContains(edit(action="trash", all=1, q="mug"), "changed after you selected")
    assertContains(edit(action="trash", all=2, q="mug"), "Moved 2 images to the trash.")
    assert filled.images.live().count() == 4
    edit(action="restore", all=2, **{"class": "trash"})
    assert filled.images.live().count() == 6


def test_a_form_returns_only_to_this_site(as_owner, filled, ids):
    values = {"action": "trash", "image": ids("mug"), "next": "//example.com/"}
    response = as_owner.post(reverse("edit_images", args=[filled.pk]), values)
    assert response.url == reverse("images", args=[filled.pk])


def test_moving_needs_an_editor_of_both_collections(filled, owner, outsider, ids, edit):
    other = access.create_collection("Other", outsider)
    Membership.objects.create(collection=other, user=owner, role=Role.VIEWER)
    assert edit(action="move", image=ids(), to=other.pk).status_code == 403
    assert not other.images.exists()


def test_a_viewer_sees_no_trash(client, teammate, filled, ids):
    images.trash(filled, ids("mug"))
    client.force_login(teammate)
    url = reverse("images", args=[filled.pk])
    assertNotContains(client.get(url), "Trash")
    assert client.get(url, {"class": "trash"}).status_code == 403


def test_history_is_ones_own_and_deleting_it_removes_the_photos(as_owner, trained, ask, teammate):
    own, theirs = [ask(0), ask(7)], ask(1, teammate)
    url = reverse("history", args=[trained.pk])
    assert list(as_owner.get(url).context["page"]) == own[::-1]
    assert list(as_owner.get(url, {"show": "unmatched"}).context["page"]) == own[1:]
    as_owner.get(reverse("query_thumbnail", args=[own[0].pk])).getvalue()
    as_owner.post(reverse("clear_history", args=[trained.pk]))
    assert default_storage.listdir("queries")[1] == [str(theirs.pk)]


def test_editors_see_a_photo_only_while_it_is_offered(as_owner, ask, teammate):
    offer = offers.offer(ask(0, teammate), right=True)
    url = reverse("offer_thumbnail", args=[offer.pk])
    assert as_owner.get(url).status_code == 200
    as_owner.post(reverse("decide_offer", args=[offer.pk]), {"decision": "decline"})
    assert as_owner.get(url).status_code == 404


def test_an_export_can_be_downloaded(as_owner, filled, run_jobs):
    url = reverse("export", args=[filled.pk])
    as_owner.post(url)
    as_owner.post(url)
    run_jobs()
    download = reverse("download_export", args=[filled.jobs.get().pk])
    assertContains(as_owner.get(url), download)
    assert as_owner.get(download).getvalue().startswith(b"PK")


def test_a_name_stays_text_on_every_page(as_owner, trained, ask):
    name, image = "<b>x</b>", trained.images.get(name="mug-0.jpg")
    classes.update(image.image_class, name=name, notes=name)
    boxes.replace(image, [boxes.LabelledBox(name, (0, 0, 1, 1))])
    query = ask(0)
    offers.offer(query, right=True)
    urls = [
        *(reverse(page, args=[trained.pk]) for page in ("images", "history", "review", "changes")),
        *(reverse(page, args=[image.pk]) for page in ("image", "image_page")),
        f"{reverse('images', args=[trained.pk])}?class={image.image_class_id}&q={name}",
        reverse("result", args=[query.pk]),
    ]
    for url in urls:
        response = as_owner.get(url)
        assertContains(response, "&lt;b&gt;x&lt;/b&gt;")
        assertNotContains(response, name)
