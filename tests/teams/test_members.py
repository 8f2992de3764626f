import pytest
from django.core.management import CommandError
from django.urls import reverse

from recognition import access
from recognition.errors import UserError
from recognition.management.base import SiteCommand
from recognition.models import Collection, Role
from recognition.storage import deletion, originals
from recognition.teams import members, people, tokens


def test_the_only_owner_can_neither_leave_nor_step_down(collection, owner):
    membership = members.of(collection).get()
    with pytest.raises(UserError, match="only owner"):
        members.remove(membership, owner)
    with pytest.raises(UserError, match="only owner"):
        members.set_role(membership, Role.EDITOR, owner)
    assert access.role_of(owner, collection) == Role.OWNER


def test_an_owner_who_is_switched_off_does_not_count(collection, owner, outsider, admin_user):
    members.add(collection, "outsider", Role.OWNER)
    people.set_active(outsider, False, admin_user)
    with pytest.raises(UserError):
        members.remove(members.get(owner, collection.pk, owner.pk), owner)


def test_an_owner_may_hand_over_and_leave(client, collection, owner, outsider):
    client.force_login(owner)
    client.post(reverse("add_member", args=[collection.pk]), {"username": " Outsider ", "role": 3})
    assert client.post(reverse("remove_member", args=[collection.pk, owner.pk])).url == reverse("home")
    assert [member.user for member in members.of(collection)] == [outsider]


def test_a_viewer_may_leave_but_not_promote_themselves(client, collection, teammate):
    client.force_login(teammate)
    own = [collection.pk, teammate.pk]
    assert client.post(reverse("set_member_role", args=own), {"role": 3}).status_code == 403
    client.post(reverse("remove_member", args=own))
    assert access.role_of(teammate, collection) is None


def test_an_unknown_username_is_explained(client, collection, owner):
    client.force_login(owner)
    page = client.post(reverse("add_member", args=[collection.pk]), {"username": "nobody", "role": 1})
    assert "invitation link instead" in page.text


def test_a_name_is_taken_only_by_a_collection_that_the_user_can_see(client, collection, owner, outsider):
    access.create_collection("Archive", owner)
    for name in ("Depot", "Secret"):
        access.create_collection(name, outsider)
    client.force_login(owner)
    url = reverse("collection_settings", args=[collection.pk])
    assert "That name is taken" in client.post(url, {"name": "Archive"}).text
    client.post(url, {"name": "Depot", "description": "Upstairs"})
    assert Collection.objects.values_list("name", "description").get(pk=collection.pk) == (
        "Depot",
        "Upstairs",
    )
    assert client.post(reverse("new_collection"), {"name": "Secret"}).status_code == 302


def test_a_command_asks_which_of_two_namesakes_is_meant(collection, outsider):
    other, command = access.create_collection("Shop", outsider), SiteCommand()
    with pytest.raises(
        CommandError, match=rf"id:{collection.pk} \(of owner\), id:{other.pk} \(of outsider\)"
    ):
        command.find_collection("Shop")
    assert command.find_collection(f"id:{other.pk}") == other
    with pytest.raises(CommandError, match="No collection has the id 99"):
        command.find_collection("id:99")


def test_deleting_takes_the_name_and_frees_the_files(client, trained, owner):
    client.force_login(owner)
    image, url = trained.images.first(), reverse("delete_collection", args=[trained.pk])
    assert "Nothing was deleted" in client.post(url, {"name": "Sho"}, follow=True).text
    client.post(url, {"name": "Shop"})
    assert not Collection.objects.exists()
    deletion.delete_released()
    with pytest.raises(originals.MissingOriginal):
        originals.open_file(image)


def test_an_admin_cannot_shut_themselves_out(admin_user):
    for change in (people.set_admin, people.set_active):
        with pytest.raises(UserError):
            change(admin_user, False, admin_user)


def test_switching_off_ends_sessions_and_tokens_for_good(client, admin_client, owner):
    client.force_login(owner)
    key, url = tokens.create(owner, "till"), reverse("set_active", args=[owner.pk])
    admin_client.post(url, {"value": "no"})
    admin_client.post(url, {"value": "yes"})
    assert client.get("/").status_code == 302 and admin_client.get("/").status_code == 200
    assert client.login(username="owner", password="password")
    assert tokens.find(key) is None
