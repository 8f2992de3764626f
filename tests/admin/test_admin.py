import io
import uuid
from datetime import timedelta

import pytest
from django.apps import apps
from django.contrib import admin
from django.db import connection, models
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from recognition.curation import changes
from recognition.models import BatchSearch, Collection, FieldValue, Query, Upload
from recognition.searching import queries
from recognition.searching.search import search
from tests.pictures import another_view, encoded, textured

# A batch search is private even from admins, and a list of all uploads would show it.
PRIVATE = {BatchSearch, Upload}
MODELS = [model for model in apps.get_app_config("recognition").get_models() if model not in PRIVATE]


def page(model, view, *args):
    return reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_{view}", args=args)


def photo():
    return io.BytesIO(encoded(another_view(textured(0))))


def make(model, optional_too=True):
    """A row of any model, with new rows of all that it refers to."""
    values = {}
    for field in model._meta.concrete_fields:
        if field.auto_created:
            continue
        if field.is_relation and (optional_too or not field.null):
            values[field.name] = make(field.related_model, optional_too=False)
        elif not (field.null or field.blank or field.has_default()):
            values[field.name] = any_value(field)
    if model is FieldValue:
        values["image"] = None  # It belongs to a class or to an image, never to both.
    return model._default_manager.create(**values)


def any_value(field):
    if field.choices:
        return field.choices[0][0]
    samples = {
        models.CharField | models.TextField: uuid.uuid4().hex[: field.max_length],
        models.BinaryField: b"",
        models.JSONField: [],
        models.DateTimeField: timezone.now(),
        models.DurationField: timedelta(),
    }
    return next((value for kind, value in samples.items() if isinstance(field, kind)), 1)


def test_every_model_is_registered():
    assert [model for model in MODELS if not admin.site.is_registered(model)] == []


@pytest.mark.parametrize("model", MODELS)
def test_every_page_loads_with_no_query_a_row(admin_client, model):
    counts = []
    for _ in range(2):
        row = make(model)
        with CaptureQueriesContext(connection) as made:
            listing = admin_client.get(page(model, "changelist"))
        assert row in listing.context["cl"].result_list
        counts.append(len(made))
    assert counts[0] == counts[1]
    assert admin_client.get(page(model, "changelist"), {"q": "x"}).status_code == 200
    assert admin_client.get(page(model, "change", row.pk)).status_code == (302 if model is Query else 200)


def test_the_front_page_links_to_the_site(admin_client, collection):
    text = admin_client.get(reverse("admin:index")).text
    assert all(
        reverse(name, args=[collection.pk]) in text for name in ("versions", "collection_jobs", "report")
    )


def test_edits_reach_the_next_search(admin_client, trained):
    assert search(trained, photo()).match == "mug"
    mugs, cup = list(trained.images.filter(name__startswith="mug")), trained.classes.create(name="cup")
    for image in mugs:
        admin_client.post(page(image, "change", image.pk), {"image_class": cup.pk, "role": "train"})
    assert search(trained, photo()).match == "cup"
    admin_client.post(page(cup, "change", cup.pk), {"name": "beaker"})
    assert search(trained, photo()).match == "beaker"
    for action, match in [("trash", None), ("restore", "beaker")]:
        chosen = {"action": action, "_selected_action": [image.pk for image in mugs]}
        admin_client.post(page(mugs[0], "changelist"), chosen)
        assert search(trained, photo()).match == match
    admin_client.post(page(trained, "change", trained.pk), {"name": "Shop", "background_class": cup.pk})
    assert search(trained, photo()).match is None


def test_edits_that_would_break_things_are_refused(admin_client, filled):
    image, stranger = filled.images.first(), Collection.objects.create(name="Other").classes.create(name="x")
    attempts = [
        (image, {"image_class": stranger.pk, "role": "train"}, "image_class"),
        (image.image_class, {"name": "book"}, "name"),
        (filled, {"name": "Shop", "threshold": 50}, "threshold"),
    ]
    for row, values, field in attempts:
        response = admin_client.post(page(row, "change", row.pk), values)
        assert list(response.context["adminform"].form.errors) == [field]
        assert admin_client.post(page(row, "delete", row.pk), {"post": "yes"}).status_code == 403


def test_searches_stay_private_and_their_owner_can_be_deleted(admin_client, trained, owner):
    query = queries.create(trained, owner, photo(), "private.jpg")
    own_pages = [page(Query, "changelist"), page(Query, "change", query.pk), page(Query, "delete", query.pk)]
    for url in [*own_pages, page(owner, "delete", owner.pk)]:
        assert "private.jpg" not in admin_client.get(url, follow=True).text
    chosen = {"action": "delete_selected", "_selected_action": owner.pk}
    assert "private.jpg" not in admin_client.post(page(owner, "changelist"), chosen).text
    assert admin_client.post(page(owner, "delete", owner.pk), {"post": "yes"}).status_code == 302
    assert not Query.objects.exists()


def test_an_admin_can_neither_demote_nor_delete_themselves(admin_client, admin_user):
    unticked = {"username": "boss", "date_joined_0": "2020-01-01", "date_joined_1": "12:00"}
    admin_client.post(page(admin_user, "change", admin_user.pk), unticked)
    admin_client.post(page(admin_user, "delete", admin_user.pk), {"post": "yes"})
    chosen = {"action": "delete_selected", "_selected_action": admin_user.pk, "post": "yes"}
    admin_client.post(page(admin_user, "changelist"), chosen)
    admin_user.refresh_from_db()
    assert admin_user.username == "boss"
    assert admin_user.is_active and admin_user.is_staff and admin_user.is_superuser
    assert reverse("people") in admin_client.get(page(admin_user, "change", admin_user.pk)).text


@pytest.mark.parametrize("field", ["name", "notes", "background_class", "group"])
def test_an_edit_marks_the_collection_as_changed_and_can_be_undone(admin_client, filled, field):
    image = filled.images.first()
    mug = image.image_class
    row, values = {
        "name": (mug, {"name": "cup"}),
        "notes": (mug, {"name": mug.name, "notes": "Blue"}),
        "background_class": (filled, {"name": "Shop", "background_class": mug.pk}),
        "group": (image, {"image_class": mug.pk, "role": "train", "group": "shelf"}),
    }[field]
    stored, revision = type(row).objects.filter(pk=row.pk), Collection.objects.get().revision
    before = stored.values_list(field).get()
    admin_client.post(page(row, "change", row.pk), values)
    assert stored.values_list(field).get() == (values[field],)
    assert Collection.objects.get().revision > revision
    changes.undo(filled.changes.get())
    assert stored.values_list(field).get() == before
