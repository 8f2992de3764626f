"""Forms that arrive twice, or after their session has ended."""

import copy
import re
from urllib.parse import urlencode

import pytest
from django.test import Client
from django.urls import reverse
from django.utils import timezone
from pytest_django.asserts import assertContains, assertRedirects

from recognition.models import Collection, Job
from recognition.models.teams import SentForm
from recognition.teams import invitations, people
from recognition.views import resending

ACCOUNT = {"username": "ada", "password1": "correct horse", "password2": "correct horse"}


@pytest.fixture
def client(db):
    return Client(enforce_csrf_checks=True)


def form_on(client, page):
    """Opens a page, and gives a function that sends a form of it."""
    token = re.search(r'data-csrf="(\w+)"', client.get(page).text)[1]

    def send(url=page, headers=None, **fields):
        body = urlencode({"csrfmiddlewaretoken": token, **fields})
        return client.post(url, body, "application/x-www-form-urlencoded", headers=headers)

    return send


@pytest.mark.parametrize("first_answer_arrives", [True, False])
@pytest.mark.parametrize("link", ["setup", "invitation"])
def test_an_account_form_sent_twice_signs_in(client, collection, owner, link, first_answer_arrives):
    key = people.new_setup_token() if link == "setup" else invitations.create(collection, owner)[1]
    send = form_on(client, reverse(link, args=[key]))
    cookies = copy.deepcopy(client.cookies)
    first = send(**ACCOUNT)
    if not first_answer_arrives:
        client.cookies = cookies
    assertRedirects(send(**ACCOUNT), first.url)
    assert client.cookies["treesight_session"]["httponly"]


def test_a_collection_is_made_once_and_a_new_page_is_told_that_the_name_is_taken(as_owner):
    send = form_on(as_owner, reverse("new_collection"))
    assert send(name="Shop").url == send(name="Shop").url
    assertContains(form_on(as_owner, reverse("new_collection"))(name="Shop"), "taken")
    assert Collection.objects.count() == 1


def test_a_retrain_that_has_begun_is_not_queued_again_until_later(as_owner, collection):
    send, url = form_on(as_owner, "/"), reverse("retrain", args=[collection.pk])
    send(url)
    Job.objects.update(state="running")
    send(url)
    assert Job.objects.count() == 1
    SentForm.objects.update(expires_at=timezone.now())
    send(url)
    assert Job.objects.count() == 2


def test_the_same_form_acts_again_after_another(as_owner, collection):
    send, url = form_on(as_owner, "/"), reverse("set_public", args=[collection.pk])
    for public in ("yes", "no", "yes"):
        send(url, public=public)
    assert Collection.objects.get().public_search


@pytest.mark.parametrize("ends", [True, False])
def test_the_second_waits_for_the_first(as_owner, monkeypatch, ends):
    send = form_on(as_owner, reverse("new_collection"))
    send(name="Shop")
    answer = SentForm.objects.get().answer
    SentForm.objects.update(answer=None)
    monkeypatch.setattr(resending.time, "sleep", lambda _: SentForm.objects.update(answer=answer))
    monkeypatch.setattr(resending, "WAIT_SECONDS", 600 if ends else 0)
    assert send(name="Shop").status_code == (302 if ends else 503)


def test_another_site_cannot_collect_an_answer(client, owner):
    send, fields = form_on(client, reverse("login")), {"username": "owner", "password": "password"}
    assert send(**fields).status_code == 302
    assert send(headers={"Origin": "https://example.com"}, **fields).status_code == 403


def test_a_secret_that_is_shown_once_is_not_kept(as_owner):
    assert form_on(as_owner, reverse("tokens"))(name="Till").status_code == 200
    assert not SentForm.objects.exists()


@pytest.mark.parametrize(
    ("referer", "next_page"),
    [
        ("http://testserver/collections/1/training/?a=1", "/collections/1/training/?a=1"),
        ("https://example.com/collections/1/", "/"),
        ("", "/"),
    ],
)
def test_signing_in_again_leads_back_to_the_forms_page(client, collection, referer, next_page):
    sent = form_on(client, reverse("login"))(reverse("retrain", args=[collection.pk]), {"Referer": referer})
    assertContains(client.get(sent.url), "that was not done")
    assertRedirects(form_on(client, sent.url)(username="owner", password="password"), next_page)
