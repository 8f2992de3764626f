import pytest
from django.urls import reverse
from django.views.defaults import server_error
from pytest_django.asserts import assertContains, assertRedirects

from recognition.teams import people

pytestmark = pytest.mark.django_db

ACCOUNT = {"username": "ada", "password1": "correct horse", "password2": "correct horse"}


def setup_url():
    return reverse("setup", args=[people.new_setup_token()])


def test_the_link_makes_an_admin_and_signs_them_in(client, django_user_model):
    assertRedirects(client.post(setup_url(), ACCOUNT), reverse("home"))
    assert django_user_model.objects.get(username="ada").is_superuser


def test_the_link_works_once(client, django_user_model):
    url = setup_url()
    client.post(url, ACCOUNT)
    assertContains(client.post(url, {**ACCOUNT, "username": "eve"}, follow=True), "has been used")
    assert django_user_model.objects.count() == 1


def test_a_made_up_link_makes_nobody(client, django_user_model):
    client.post(reverse("setup", args=["guess"]), ACCOUNT)
    assert not django_user_model.objects.exists()


def test_a_weak_password_is_refused(client):
    response = client.post(setup_url(), {**ACCOUNT, "password1": "password", "password2": "password"})
    assertContains(response, "too common")


def test_a_site_without_an_admin_says_how_to_get_one(client):
    assertContains(client.get(reverse("login")), "no admin yet")


def test_signing_in_leads_on_to_the_page_that_was_asked_for(client, admin_user):
    wanted = reverse("new_collection")
    login = client.get(wanted).url
    assertRedirects(client.post(login, {"username": "admin", "password": "password"}), wanted)


def test_signing_out(as_owner):
    as_owner.post(reverse("logout"))
    assert as_owner.get(reverse("home")).status_code == 302


def test_error_pages_belong_to_the_site(as_owner, rf):
    assertContains(as_owner.get("/nowhere/"), "There is nothing here", status_code=404)
    assertContains(server_error(rf.get("/")), "Something went wrong", status_code=500)
