"""The admins' page of everyone's accounts."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from recognition import access
from recognition.forms.teams import SiteInvitationForm
from recognition.teams import invitations, people, resets
from recognition.views import errors
from recognition.views.http import Request, paged, valid
from recognition.web import shared_url


def _person(request: Request, pk: int) -> User:
    access.require_admin(request.user)
    return get_object_or_404(User, pk=pk)


def page(request: Request, **shown_once: Any) -> HttpResponse:
    access.require_admin(request.user)
    context = {
        "page": paged(request, people.everyone(), 100),
        "now": timezone.now(),
        "invitations": invitations.pending(None),
        "invitation_form": SiteInvitationForm(),
    }
    return render(request, "teams/people.html", context | shown_once)


@require_POST
@never_cache
def invite(request: Request) -> HttpResponse:
    access.require_admin(request.user)
    _, key = invitations.create(None, request.user, **valid(SiteInvitationForm(request.POST)))
    return page(request, link=shared_url(request, "invitation", key))


@require_POST
@never_cache
def start_reset(request: Request, pk: int) -> HttpResponse:
    person = _person(request, pk)
    with errors.as_message(request):
        key = resets.create(person, request.user)
        return page(request, link=shared_url(request, "reset_password", key), resetting=person)
    return redirect("people")


@require_POST
def revoke_reset(request: Request, pk: int) -> HttpResponse:
    resets.revoke(_person(request, pk))
    messages.success(request, "That link no longer works.")
    return redirect("people")


@require_POST
def set_admin(request: Request, pk: int) -> HttpResponse:
    person, wanted = _person(request, pk), request.POST.get("value") == "yes"
    with errors.as_message(request, f"{person} is {'now' if wanted else 'no longer'} an admin."):
        people.set_admin(person, wanted, request.user)
    return redirect("people")


@require_POST
def set_active(request: Request, pk: int) -> HttpResponse:
    person, wanted = _person(request, pk), request.POST.get("value") == "yes"
    with errors.as_message(request, f"The account of {person} is switched {'on' if wanted else 'off'}."):
        people.set_active(person, wanted, request.user)
    return redirect("people")
