import io

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from recognition import access
from recognition.models import Role
from recognition.models.teams import Invitation, PasswordReset
from recognition.teams import invitations, members, people, resets, tokens

PASSWORD = "a long new phrase"
ACCOUNT = {"username": "grace", "password1": PASSWORD, "password2": PASSWORD}
NEW_PASSWORD = {"new_password1": PASSWORD, "new_password2": PASSWORD, "revoke_tokens": "on"}


@pytest.fixture
def link(collection, owner):
    client = Client()
    client.force_login(owner)
    return client.post(reverse("invite", args=[collection.pk]), {"role": 2, "days": 7}).context["link"]


@pytest.fixture
def reset_link(admin_client, owner):
    return admin_client.post(reverse("start_reset", args=[owner.pk])).context["link"]


def test_an_invitation_makes_one_account_with_its_role(client, collection, link):
    assert client.get(link).status_code == 200
    assert client.post(link, ACCOUNT).url == reverse("search", args=[collection.pk])
    assert access.role_of(User.objects.get(username="grace"), collection) == Role.EDITOR
    assert Client().post(link, ACCOUNT | {"username": "second"}).status_code == 404
    assert not User.objects.filter(username="second").exists()


def test_a_mistyped_form_does_not_use_the_link_up(client, link):
    assert client.post(link, ACCOUNT | {"password2": "other"}).status_code == 200
    assert client.post(link, ACCOUNT).status_code == 302


def test_a_member_gains_the_higher_role(client, collection, teammate, link):
    client.force_login(teammate)
    client.post(link)
    assert access.role_of(teammate, collection) == Role.EDITOR


def test_its_sender_can_try_it_and_lose_neither_role_nor_link(client, collection, owner, link):
    client.force_login(owner)
    client.post(link)
    assert access.role_of(owner, collection) == Role.OWNER
    assert Invitation.objects.exists()


def test_only_hashes_are_stored(link, reset_link, owner):
    keys = [link.split("/")[-2], reset_link.split("/")[-2], tokens.create(owner, "till")]
    stored = str(
        [list(rows.values()) for rows in (Invitation.objects, PasswordReset.objects, owner.api_tokens)]
    )
    assert not [key for key in keys if key[:20] in stored]


@pytest.mark.parametrize("end", ["expired", "revoked", "sender demoted", "sender switched off"])
def test_an_invitation_ends(end, client, collection, owner, admin_user, link):
    {
        "expired": lambda: Invitation.objects.update(expires_at=timezone.now()),
        "revoked": lambda: invitations.revoke(owner, Invitation.objects.get().pk),
        "sender demoted": lambda: members.set_role(members.of(collection).get(), Role.EDITOR, admin_user),
        "sender switched off": lambda: people.set_active(owner, False, admin_user),
    }[end]()
    assert client.post(link, ACCOUNT).status_code == 404


def test_a_reset_works_once_and_signs_everything_else_out(client, owner, reset_link):
    elsewhere, key = Client(), tokens.create(owner, "till")
    elsewhere.force_login(owner)
    assert client.post(reset_link, NEW_PASSWORD, follow=True).context["user"] == owner
    assert client.login(username="owner", password=PASSWORD)
    assert (elsewhere.get("/").status_code, tokens.find(key)) == (302, None)
    assert Client().get(reset_link).status_code == 404


@pytest.mark.parametrize("end", ["expired", "revoked", "replaced", "password changed", "maker demoted"])
def test_a_reset_link_ends(end, client, owner, admin_client, reset_link):
    {
        "expired": lambda: PasswordReset.objects.update(expires_at=timezone.now()),
        "revoked": lambda: admin_client.post(reverse("revoke_reset", args=[owner.pk])),
        "replaced": lambda: resets.create(owner, None),
        "password changed": lambda: User.objects.filter(pk=owner.pk).update(password="other"),
        "maker demoted": lambda: User.objects.update(is_superuser=False),
    }[end]()
    assert client.post(reset_link, NEW_PASSWORD).status_code == 404


def test_the_command_lets_a_locked_out_admin_back_in(client, owner):
    User.objects.update(is_active=False)
    printed = io.StringIO()
    call_command("reset_password", "owner", "--admin", stdout=printed, stderr=io.StringIO())
    client.post(printed.getvalue().strip(), NEW_PASSWORD)
    assert client.get(reverse("people")).status_code == 200


def test_links_use_the_address_that_others_can_reach(settings, admin_client):
    settings.SITE_URL = "https://shop.example"
    link = admin_client.post(reverse("invite_to_site"), {"days": 1}).context["link"]
    assert link.startswith("https://shop.example/join/")
