"""Every address of the site, as each kind of visitor. One that is not listed here must be for editors."""

import copy
import json

from django.db import transaction
from django.test import Client

from recognition import access
from recognition.curation import images
from recognition.models import Role
from recognition.teams import members, tokens
from tests.world import endpoints, photo, populate

VISITORS = ["anonymous", "outsider", "viewer", "editor", "owner"]
LEAST_VISITOR = {
    "anonymous": """
        login logout setup invitation reset_password public_search public_picture openapi-json openapi-view
        api:search_publicly alive ready trust site_authority public_scan embedded_search embedded_scan""",
    "outsider": """
        home dropped new_collection create_sample sample_picture password_change memberships tokens phones
        find_everywhere ask_everywhere api:find_everywhere api:search_everywhere
        jobs networks api:who_am_i api:list_collections api:create_collection api:list_jobs""",
    "viewer": """
        search ask ask_sample headline images image thumbnail preview class_names similar history
        find api:find clear_history dropped_on new_batch batch_start
        api:get_collection api:search api:find_similar api:list_searches api:clear_searches api:list_images
        api:get_image api:get_thumbnail api:get_preview api:get_boxes api:list_classes api:get_class
        api:start_batch api:list_batches
        records api:list_fields api:get_class_record api:get_image_record
        scan shared_result shared_preview api:get_shared_result api:get_shared_preview""",
    # The owner's role, or the owner's own searches, uploads and tokens.
    "owner": """
        collection_settings set_public delete_collection add_member set_member_role remove_member invite
        revoke_invitation revoke_token upload_pieces upload_finish empty_trash api:empty_trash
        result compare query_thumbnail query_preview forget_search feedback
        search_again batch_correct api:correct_search
        query_zoomed search_counts batch_counts api:download_search_counts api:download_batch_counts
        batch batch_csv batch_answer batch_delete
        api:change_collection api:delete_collection api:list_members api:add_member api:change_role
        api:remove_member api:list_invitations api:invite api:revoke_invitation
        api:send_piece api:finish_upload
        share revoke_shared_link add_website remove_website api:share_search api:revoke_shared_link
        api:list_websites api:add_website api:remove_website api:get_snippets
        api:get_search api:get_search_preview api:delete_search api:give_feedback api:withdraw_feedback
        api:get_batch api:list_batch_rows api:download_batch api:answer_batch api:delete_batch""",
    "admin": """
        people invite_to_site start_reset revoke_reset set_admin set_active server_folders api:index_folder
        retry_networks /admin/login/ metrics""",
}
LEAST = {name: visitor for visitor, names in LEAST_VISITOR.items() for name in names.split()}

# These get past the check of access, and are then refused for the state that their object is in.
REFUSALS = {
    "api:answer_batch": (409, "not waiting for an answer"),
    "api:answer_import": (409, "not waiting for an answer"),
    "api:confirm_import": (409, "not waiting for an answer"),
    "api:revise_import": (409, "not waiting for an answer"),
    "api:start_comparison": (409, "two versions"),
    "api:delete_version": (409, "is in use"),
    "api:discard_import": (409, "cannot be discarded"),
    "api:send_piece": (409, "has ended"),
    "api:let_model_label": (409, "sure enough"),
    "api:withdraw_model_labels": (409, "no unconfirmed labels"),
    "api:sort_by_names": (409, "SigLIP 2"),
    "api:decide_labels": (409, "meanwhile"),
    "upload_pieces": (400, "has ended"),
}
FORMS = {
    "edit_class": {"notes": "New"},
    **{f"edit_{owner}_value": {"field": 1, "text": "New"} for owner in ("class", "image")},
    "set_cover": {"image": 1},
    "invite": {"role": Role.VIEWER, "days": 1},
    "set_member_role": {"role": Role.EDITOR},
}


def bodies(world):
    """JSON that each endpoint accepts."""
    chosen = {"image_ids": [world["images"]]}
    return {
        **dict.fromkeys(["trash_images", "settle_duplicates"], chosen),
        **{name: {"value": "x"} for name in ("answer_import", "answer_batch")},
        **{name: {"role": "viewer"} for name in ("invite", "change_role")},
        "add_member": {"username": "outsider", "role": "viewer"},
        **{name: {"files": [{"path": "a.jpg", "size": 1}]} for name in UPLOAD_STARTS},
        "add_website": {"origin": "https://example.com"},
        **{f"change_{owner}_record": {"values": {"Name": "New"}} for owner in ("class", "image")},
        "add_field": {"name": "New"},
        "change_field": {"name": "New"},
        "set_cover": {"image_id": world["images"]},
        "change_class": {"notes": "New"},
        "restore_images": {"image_ids": [world["trashed"]]},
        "save_boxes": {"boxes": [], "seen": [{"label": "mug", "corners": [0.1, 0.1, 0.9, 0.9]}]},
        "create_collection": {"name": "New"},
        "decide_labels": {"labels": [{"image_id": world["images"], "class": "x"}]},
        "sort_by_names": {"names": ["vase"]},
        "correct_search": {"class": "mug"},
        "give_feedback": {"verdict": "right"},
        "index_folder": {"path": "/nowhere"},
        "merge_class": {"into": world["other_class"]},
        "move_images": {**chosen, "to": world["other_collection"]},
        "pin_version": {"pinned": True},
        "relabel_images": {**chosen, "class": "x"},
        "replace_boxes": {"boxes": []},
        "set_role_of_images": {**chosen, "role": "test"},
        "set_threshold": {"threshold": 0.5},
        "settle_conflict": {"keep": "old"},
        "settle_conflicts": {"keep": "old"},
        "revise_import": {"settings": {}},
        "start_study": {"kind": "trees"},
    }


UPLOAD_STARTS = ["start_upload", "upload_start", "batch_start"]
FILE_FIELDS = {
    **dict.fromkeys(["search", "search_everywhere", "search_publicly", "add_image"], "image"),
    **dict.fromkeys(["import_files", "start_batch"], "files"),
    "send_piece": "piece",
    **dict.fromkeys(
        ["ask", "ask_everywhere", "public_search", "embedded_search", "scan", "public_scan", "embedded_scan"],
        "photo",
    ),
}


def send(client, endpoint, world):
    url, operation = endpoint.url(world), endpoint.name.removeprefix("api:")
    if endpoint.method == "GET":
        return client.get(url)
    if operation in FILE_FIELDS and (endpoint.is_api or operation != "search"):
        return client.post(url, {FILE_FIELDS[operation]: photo(), "wait": 0, "index": 0})
    if endpoint.is_api or operation in ("save_boxes", *UPLOAD_STARTS):
        body = json.dumps(bodies(world).get(operation, {}))
        return client.generic(endpoint.method, f"{url}?confirm=Shop", body, "application/json")
    return client.post(url, FORMS.get(operation, {}))


def client_of(user):
    client = Client(raise_request_exception=False)
    if user:
        client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {tokens.create(user, 'test')}"
        client.force_login(user)
    return client


def outcome(client, endpoint, world):
    """Leaves the database and the visitor's session as they were."""
    cookies = copy.deepcopy(client.cookies)
    with transaction.atomic():
        response = send(client, endpoint, world)
        transaction.set_rollback(True)
    client.cookies = cookies
    to_sign_in = response.get("Location", "").startswith(("/login/", "/admin/")) and endpoint.name != "logout"
    status, words = REFUSALS.get(endpoint.name, (None, ""))
    if response.status_code == status and words in response.text:
        return "refused as expected"
    return 401 if to_sign_in else response.status_code


def is_right(endpoint, visitor, status):
    least = "admin" if endpoint.name.startswith("admin:") else LEAST.get(endpoint.name, "editor")
    if endpoint.name == "ready" and status == 503:
        return True
    if endpoint.name in ("trust", "site_authority"):  # they exist only with --lan
        return status == 404
    if status == 405:
        return not endpoint.is_api
    if least in VISITORS and VISITORS.index(visitor) >= VISITORS.index(least):
        return (
            status == "refused as expected"
            if endpoint.name in REFUSALS
            else status in (200, 201, 202, 204, 302)
        )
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
    other = access.create_collection("Other", owner)
    members.add(other, "editor", Role.EDITOR)
    lamp = filled.images.filter(image_class__name="lamp").first()
    images.trash(filled, [lamp.pk])
    world |= {"other_collection": other.pk, "other_class": lamp.image_class_id, "trashed": lamp.pk}
    clients = dict(zip(VISITORS, map(client_of, [None, outsider, teammate, editor, owner]), strict=True))
    # Deleted files are not rolled back, so those endpoints come last.
    every = sorted(
        endpoints(), key=lambda endpoint: any(word in endpoint.name for word in ("delete", "forget", "clear"))
    )
    assert set(LEAST) <= {endpoint.name for endpoint in every}
    wrong = [
        f"{endpoint.name} {endpoint.method} as {visitor}: {status}"
        for endpoint in every
        for visitor, client in clients.items()
        # The admin knows nothing of roles, so the highest stands for all.
        if not endpoint.name.startswith("admin:") or visitor in ("anonymous", "owner")
        if not is_right(endpoint, visitor, status := outcome(client, endpoint, world))
    ]
    assert not wrong, "\n".join(wrong)
