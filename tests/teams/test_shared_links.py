import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from recognition.models import Query, Role
from recognition.models.sharing import SharedLink
from recognition.searching import queries
from recognition.teams import members, shared_links, tokens
from tests.world import photo


def client_of(user):
    client = Client(headers={"Authorization": f"Bearer {tokens.create(user, 'test')}"})
    client.force_login(user)
    return client


def addresses(key):
    pages = [reverse(name, args=[key]) for name in ("shared_result", "shared_preview")]
    return [*pages, f"/api/v1/shared/{key}", f"/api/v1/shared/{key}/preview"]


def statuses(client, key):
    return {client.get(url).status_code for url in addresses(key)}


@pytest.fixture
def query(trained, teammate):
    return queries.create(trained, teammate, photo(), "my private name.jpg")


@pytest.fixture
def key(query):
    return shared_links.create(query).key


def test_a_member_sees_the_result_and_cannot_touch_the_search(owner, query, key):
    client = client_of(owner)
    page = client.get(reverse("shared_result", args=[key])).text
    assert "<h2>mug</h2>" in page and "<polygon" in page
    assert "my private name" not in page and str(query.pk) not in page
    answer = client.get(f"/api/v1/shared/{key}").json()
    assert (answer["match"], answer["shared_by"], "search_id" in answer) == ("mug", "teammate", False)
    assert client.get(reverse("result", args=[query.pk])).status_code == 404
    assert "no-store" in client.get(reverse("shared_preview", args=[key]))["Cache-Control"]


def test_others_cannot_tell_a_link_from_a_made_up_one(client, outsider, trained, key):
    trained.public_search = True
    trained.save()
    assert statuses(client, key) == statuses(client, "made-up") == {302, 401}
    stranger = client_of(outsider)
    assert statuses(stranger, key) == statuses(stranger, "made-up") == {404}
    page = stranger.get(reverse("shared_result", args=[key])).text
    assert not [word for word in ("Shop", "mug", "teammate") if word in page]


@pytest.mark.parametrize("end", ["revoked", "deleted", "expired", "maker left", "maker switched off"])
def test_a_link_ends(end, owner, teammate, key):
    client = client_of(owner)
    assert statuses(client, key) == {200}
    match end:
        case "revoked":
            assert client_of(teammate).delete(f"/api/v1/shared/{key}").status_code == 204
        case "deleted":
            queries.delete(Query.objects.all())
        case "expired":
            Query.objects.update(expires_at=timezone.now())
        case "maker left":
            members.remove(teammate.memberships.get(), teammate)
        case _:
            User.objects.filter(pk=teammate.pk).update(is_active=False)
    assert statuses(client, key) == {404}


def test_an_owner_may_revoke_and_an_editor_may_not(owner, outsider, trained, key):
    members.add(trained, "outsider", Role.EDITOR)
    url = reverse("revoke_shared_link", args=[key])
    assert client_of(outsider).post(url).status_code == 403
    assert client_of(owner).post(url).status_code == 302
    assert not SharedLink.objects.exists()


def test_a_revoked_link_never_comes_back_and_an_old_dialog_spares_the_new_one(teammate, query, key):
    client, dialog = client_of(teammate), reverse("share", args=[query.pk])
    assert client.put(f"/api/v1/searches/{query.pk}/link").json()["key"] == key
    assert "no longer works" in client.post(dialog, {"revoke": key}).text
    assert "Create link" in client.get(dialog).text and not SharedLink.objects.exists()
    new = client.post(dialog).context["link"].key
    client.post(dialog, {"revoke": key})
    assert (statuses(client, key), statuses(client, new)) == ({404}, {200})


def test_the_result_follows_a_renamed_class(owner, trained, key):
    trained.classes.filter(name="mug").update(name="cup")
    assert "<h2>cup</h2>" in client_of(owner).get(reverse("shared_result", args=[key])).text
    assert client_of(owner).get(f"/api/v1/shared/{key}").json()["match"] == "cup"


def test_the_history_lists_what_is_shared(teammate, trained, query, key):
    queries.create(trained, teammate, photo(1))
    page = client_of(teammate).get(reverse("history", args=[trained.pk]), {"show": "shared"})
    assert list(page.context["page"]) == [query]
