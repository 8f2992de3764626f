"""Where invitation and password-reset links lead. Opening one uses nothing up: chat apps preview links."""

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters

from recognition import access
from recognition.errors import UserError
from recognition.forms.accounts import NewAccountForm, ResetForm
from recognition.models import Role
from recognition.teams import invitations, resets


def _expired_link(request: HttpRequest) -> HttpResponse:
    return render(request, "accounts/dead_link.html", status=404)


@login_not_required
@never_cache
@sensitive_post_parameters()
def invitation(request: HttpRequest, key: str) -> HttpResponse:
    invited = invitations.find(key)
    if invited is None:
        return _expired_link(request)
    known = request.user if isinstance(request.user, User) else None
    collection, form = invited.collection, NewAccountForm(request.POST or None)
    # Someone who has all that the link gives, such as its sender trying it, must not use it up.
    needless = known and (collection is None or access.may(known, collection, Role(invited.role)))
    if request.method != "POST" or needless or not (known or form.is_valid()):
        context = {"invitation": invited, "form": form, "needless": needless}
        return render(request, "accounts/invitation.html", context)
    try:
        user = invitations.accept(key, lambda: known or form.save())
    except UserError:
        return _expired_link(request)
    login(request, user)
    return redirect("search", collection.pk) if collection else redirect("home")


@login_not_required
@never_cache
@sensitive_post_parameters()
def reset_password(request: HttpRequest, key: str) -> HttpResponse:
    person = resets.find(key)
    if person is None:
        return _expired_link(request)
    form = ResetForm(person, request.POST or None)
    if not form.is_valid():
        return render(request, "accounts/reset.html", {"form": form, "person": person})
    try:
        user = resets.use(
            key, form.cleaned_data["new_password1"], form.cleaned_data.get("revoke_tokens", True)
        )
    except UserError:
        return _expired_link(request)
    login(request, user)
    messages.success(request, "Your password is changed.")
    return redirect("home")
