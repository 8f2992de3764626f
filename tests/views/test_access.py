"""Every page, as each kind of visitor."""

from django.test import Client
from django.urls import reverse

from recognition import importing
from recognition.models import Import

SIGN_IN, HIDDEN, FORBIDDEN, ALLOWED = "sign in", 404, 403, "allowed"


def outcome(user, method, url):
    client = Client()
    if user:
        client.force_login(user)
    response = getattr(client, method)(url)
    if response.status_code == 302 and response.url.startswith(reverse("login")):
        return SIGN_IN
    # A request with nothing in it may be refused for that.
    return ALLOWED if response.status_code in (200, 302, 400) else response.status_code


def check(pages, expected):
    for method, name, *args in pages:
        found = {user: outcome(user, method, reverse(name, args=args)) for user in expected}
        assert found == expected, name


def test_members_see_a_collection(filled, outsider, teammate, editor):
    image = filled.images.first()
    pages = [
        *[("get", name, filled.pk) for name in ("search", "images", "headline")],
        *[("get", name, image.pk) for name in ("image", "thumbnail", "preview")],
        ("post", "ask", filled.pk),
    ]
    check(pages, {None: SIGN_IN, outsider: HIDDEN, teammate: ALLOWED, editor: ALLOWED})


def test_only_editors_change_a_collection(collection, owner, outsider, teammate, editor):
    importing.start_upload(collection, editor, [importing.Announced(path="a.jpg", size=5)])
    upload = Import.objects.get()
    sending = ("upload_pieces", "upload_finish")
    check([("post", name, upload.pk) for name in sending], {owner: FORBIDDEN})
    steps = (*sending, "import_answer", "import_retry", "import_discard")
    pages = [
        *[("get", name, collection.pk) for name in ("upload", "conflicts")],
        *[("post", name, collection.pk) for name in ("upload_start", "train")],
        ("post", "settle_conflict", collection.pk, 1),
        ("get", "import", upload.pk),
        *[("post", name, upload.pk) for name in steps],
    ]
    check(pages, {None: SIGN_IN, outsider: HIDDEN, teammate: FORBIDDEN, editor: ALLOWED})


def test_a_search_is_private(query, owner, outsider, editor, admin_user):
    pages = [
        *[("get", name, query.pk) for name in ("result", "query_thumbnail", "query_preview")],
        ("post", "result", query.pk),
        ("get", "compare", query.pk, query.result.images[0].id),
    ]
    check(pages, {None: SIGN_IN, outsider: HIDDEN, editor: HIDDEN, admin_user: HIDDEN, owner: ALLOWED})


def test_site_pages_need_an_account(outsider):
    pages = [("get", "home"), ("get", "new_collection"), ("get", "password_change")]
    check(pages, {None: SIGN_IN, outsider: ALLOWED})
