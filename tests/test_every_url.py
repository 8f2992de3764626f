"""Every address of the site, as each kind of visitor. One that is not listed here must be for editors."""

import copy
import json

from django.db import transaction
from django.test import Client

from recognition.models import Role
from recognition.teams import members, tokens
from tests.world import doors, photo, populate

VISITORS = ["anonymous", "outsider", "viewer", "editor", "owner"]
LEAST_VISITOR = {
    "anonymous": """
        login logout setup invitation reset_password public_search public_picture openapi-json openapi-view
        api:search_publicly alive ready trust site_authority""",
    "outsider": """
        home dropped new_collection create_sample sample_picture password_change memberships tokens phones
        jobs networks api:who_am_i api:list_collections api:create_collection api:list_jobs""",
    "viewer": """
        search ask ask_sample headline images image thumbnail preview class_names similar history
        clear_history dropped_on new_batch batch_start
        api:get_collection api:search api:find_similar api:list_searches api:clear_searches api:list_images
        api:get_image api:get_thumbnail api:get_preview api:get_boxes api:list_classes api:get_class
        api:start_batch api:list_batches""",
    # The owner's role, or the owner's own searches, uploads and tokens.
    "owner": """
        collection_settings set_public delete_collection add_member set_member_role remove_member invite
        revoke_invitation revoke_token upload_pieces upload_finish empty_trash api:empty_trash
        result compare query_thumbnail query_preview forget_search feedback
        batch batch_csv batch_answer batch_delete
        api:change_collection api:delete_collection api:list_members api:add_member api:change_role
        api:remove_member api:list_invitations api:invite api:revoke_invitation
        api:send_piece api:finish_upload
        api:get_search api:get_search_preview api:delete_search api:give_feedback api:withdraw_feedback
        api:get_batch api:list_batch_rows api:download_batch api:answer_batch api:delete_batch""",
    "admin": """
        people invite_to_site start_reset revoke_reset set_admin set_active server_folders api:index_folder
        retry_networks /admin/login/ metrics""",
}
LEAST = {name: visitor for visitor, names in LEAST_VISITOR.items() for name in names.split()}


def bodies(world):
    """The API checks a request's form before who sent it, so each needs a well-formed one."""
    chosen = {"image_ids": [world["images"]]}
    return {
        **dict.fromkeys(["trash_images", "restore_images", "settle_duplicates"], chosen),
        **{name: {"value": "x"} for name in ("answer_import", "answer_batch")},
        **{name: {"role": "viewer"} for name in ("invite", "change_role")},
        "add_member": {"username": "outsider", "role": "viewer"},
        "create_collection": {"name": "New"},
        "give_feedback": {"verdict": "right"},
        "index_folder": {"path": "/nowhere"},
        "merge_class": {"into": world["classes"]},
        "move_images": {**chosen, "to": world["collections"]},
        "pin_version": {"pinned": True},
        "relabel_images": {**chosen, "class": "x"},
        "replace_boxes": {"boxes": []},
        "set_role_of_images": {**chosen, "role": "test"},
        "set_threshold": {"threshold": 0.5},
        "settle_conflict": {"keep": "old"},
        "start_study": {"kind": "trees"},
        "start_upload": {"files": [{"path": "a.jpg", "size": 1}]},
    }


FILE_FIELDS = {
    **dict.fromkeys(["search", "search_publicly", "add_image"], "image"),
    **dict.fromkeys(["import_files", "start_batch"], "files"),
    "send_piece": "piece",
}


def knock(client, door, world):
    url, operation = door.url(world), door.name.removeprefix("api:")
    if not door.is_api:
        return client.generic(door.method, url)
    if operation in FILE_FIELDS:
        return client.post(url, {FILE_FIELDS[operation]: photo(), "wait": 0, "index": 0})
    body = json.dumps(bodies(world).get(operation, {}))
    return client.generic(door.method, f"{url}?confirm=no", body, "application/json")


def client_of(user):
    client = Client(raise_request_exception=False)
    if user:
        client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {tokens.create(user, 'test')}"
        client.force_login(user)
    return client


def outcome(client, door, world):
    """Leaves the database and the visitor's session as they were."""
    cookies = copy.deepcopy(client.cookies)
    with transaction.atomic():
        response = knock(client, door, world)
        transaction.set_rollback(True)
    client.cookies = cookies
    to_sign_in = response.get("Location", "").startswith(("/login/", "/admin/")) and door.name != "logout"
    return 401 if to_sign_in else response.status_code


def is_right(door, visitor, status):
    least = "admin" if door.name.startswith("admin:") else LEAST.get(door.name, "editor")
    if door.name == "ready" and status == 503:
        return True
    if door.name in ("trust", "site_authority"):  # they exist only with --lan
        return status == 404
    if status == 405:
        return not door.is_api
    if least in VISITORS and VISITORS.index(visitor) >= VISITORS.index(least):
        return status in (200, 201, 202, 204, 302, 400, 409)
    if visitor == "anonymous":
        return status == 401
    if least == "admin":
        return status in (401, 403, 404)
    # An outsider must not even learn that the thing exists.
    return status == 404 if visitor == "outsider" else status in (403, 404)


def test_each_visitor_gets_in_exactly_where_they_may(filled, owner, teammate, outsider, run_jobs):
    world = populate(filled, owner, run_jobs)
    editor = type(owner).objects.create_user("editor")
    members.add(filled, "editor", Role.EDITOR)
    clients = dict(zip(VISITORS, map(client_of, [None, outsider, teammate, editor, owner]), strict=True))
    # Deleted files are not rolled back, so those doors come last.
    every = sorted(doors(), key=lambda door: any(word in door.name for word in ("delete", "forget", "clear")))
    assert set(LEAST) <= {door.name for door in every}
    wrong = [
        f"{door.name} {door.method} as {visitor}: {status}"
        for door in every
        for visitor, client in clients.items()
        if not is_right(door, visitor, status := outcome(client, door, world))
    ]
    assert not wrong, "\n".join(wrong)
