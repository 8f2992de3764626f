"""A collection's settings tab: its name, its members and who else may search it."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from recognition import access
from recognition.curation import trash
from recognition.errors import UserError
from recognition.forms.posted import own_edits
from recognition.forms.teams import InvitationForm, MemberForm, RoleForm, WebsiteForm
from recognition.models import Collection, Role
from recognition.teams import invitations, members, websites
from recognition.views import errors
from recognition.views.http import Request, valid
from recognition.web import CollectionForm, shared_url, snippets


def _get_owned(request: Request, pk: int) -> Collection:
    return access.get_collection(request.user, pk, Role.OWNER)


def _show(request: Request, pk: int, **changed: Any) -> HttpResponse:
    collection = _get_owned(request, pk)
    context = {
        "collection": collection,
        "tab": "collection_settings",
        "form": _details_form(request, collection),
        "members": members.of(collection),
        "duties": members.DUTIES,
        "member_form": MemberForm(auto_id="member_%s"),
        "invitations": invitations.pending(collection),
        "invitation_form": InvitationForm(auto_id="invitation_%s"),
        "public_url": shared_url(request, "public_search", pk),
        "websites": collection.websites.all(),
        "website_form": WebsiteForm(auto_id="website_%s"),
        "snippets": snippets(request, collection),
    }
    return render(request, "teams/settings.html", context | changed)


def _details_form(request: Request, collection: Collection, data: Any = None) -> CollectionForm:
    form = CollectionForm(request.user, data, instance=collection)
    form.fields["name"].widget.attrs.pop("autofocus")
    return form


def _back(request: Request, pk: int, section: str = "members") -> HttpResponse:
    """Someone who has just given up their own role can no longer see this tab."""
    if not access.collections(request.user, Role.OWNER).filter(pk=pk).exists():
        return redirect("home")
    return redirect(reverse("collection_settings", args=[pk], fragment=section))


def page(request: Request, pk: int) -> HttpResponse:
    if request.method != "POST":
        return _show(request, pk)
    collection = _get_owned(request, pk)
    stored = {"name": collection.name, "description": collection.description}
    try:
        form = _details_form(request, collection, stored | own_edits(request.POST, stored))
    except UserError as error:
        form = _details_form(request, collection, request.POST)
        form.add_error(None, str(error))
    if not form.is_valid():
        return _show(request, pk, form=form)
    # Saving the whole row could undo a training that has just ended.
    Collection.objects.filter(pk=pk).update(**form.cleaned_data)
    messages.success(request, "Saved.")
    return redirect("collection_settings", pk)


@require_POST
def set_public(request: Request, pk: int) -> HttpResponse:
    collection = _get_owned(request, pk)
    collection.public_search = request.POST.get("public") == "yes"
    collection.save(update_fields=["public_search"])
    messages.success(request, f"Public search is {'on' if collection.public_search else 'off'}.")
    return _back(request, pk, "public")


@require_POST
def add_website(request: Request, pk: int) -> HttpResponse:
    collection, form = _get_owned(request, pk), WebsiteForm(request.POST, auto_id="website_%s")
    if form.is_valid():
        with errors.on_form(form):
            website = websites.add(collection, form.cleaned_data["address"])
            messages.success(request, f"{website} may now use the public search.")
            return _back(request, pk, "websites")
    return _show(request, pk, website_form=form)


@require_POST
def remove_website(request: Request, pk: int, website_pk: int) -> HttpResponse:
    _get_owned(request, pk).websites.filter(pk=website_pk).delete()
    messages.success(request, "That website can no longer use the public search.")
    return _back(request, pk, "websites")


@require_POST
def delete(request: Request, pk: int) -> HttpResponse:
    collection = _get_owned(request, pk)
    with errors.as_message(request, f"“{collection}” is deleted."):
        trash.delete_collection(collection, request.POST.get("name", ""))
    return _back(request, pk, "delete")


@require_POST
def add_member(request: Request, pk: int) -> HttpResponse:
    collection, form = _get_owned(request, pk), MemberForm(request.POST, auto_id="member_%s")
    if form.is_valid():
        with errors.on_form(form):
            messages.success(request, f"{members.add(collection, **form.cleaned_data).user} is now a member.")
            return _back(request, pk)
    return _show(request, pk, member_form=form)


@require_POST
def set_role(request: Request, pk: int, user_pk: int) -> HttpResponse:
    membership, role = members.get(request.user, pk, user_pk), valid(RoleForm(request.POST))["role"]
    with errors.as_message(request, f"The role of {membership.user} is now {role.label.lower()}."):
        members.set_role(membership, role, request.user)
    return _back(request, pk)


@require_POST
def remove_member(request: Request, pk: int, user_pk: int) -> HttpResponse:
    membership = members.get(request.user, pk, user_pk, may_be_self=True)
    with errors.as_message(request, f"{membership.user} is no longer a member of “{membership.collection}”."):
        members.remove(membership, request.user)
    return _back(request, pk)


@require_POST
@never_cache
def invite(request: Request, pk: int) -> HttpResponse:
    _, key = invitations.create(_get_owned(request, pk), request.user, **valid(InvitationForm(request.POST)))
    return _show(request, pk, link=shared_url(request, "invitation", key))


@require_POST
def revoke_invitation(request: Request, pk: int) -> HttpResponse:
    collection_pk = invitations.revoke(request.user, pk).collection_id
    messages.success(request, "That link no longer works.")
    return _back(request, collection_pk) if collection_pk else redirect("people")
