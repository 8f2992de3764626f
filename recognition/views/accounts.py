from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, middleware
from django.contrib.auth import views as auth_views
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.contrib.messages.views import SuccessMessageMixin
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse_lazy
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from recognition.forms.accounts import NewAccountForm, SignInForm
from recognition.forms.teams import TokenForm
from recognition.ratelimit import TooManyAttempts
from recognition.system import certificates
from recognition.teams import people, tokens
from recognition.views.http import Request
from recognition.web import shared_url, throttled

NOT_DONE = "You had been signed out, so that was not done. Sign in, and do it again."


class SignIn(auth_views.LoginView):
    template_name = "accounts/login.html"
    form_class = SignInForm

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            return super().post(request, *args, **kwargs)
        except TooManyAttempts as error:
            form = SignInForm(request, initial={"username": request.POST["username"]})
            return throttled(self.render_to_response(self.get_context_data(form=form, problem=error)), error)

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(needs_admin=people.needs_admin(), **kwargs)


class ChangePassword(SuccessMessageMixin, auth_views.PasswordChangeView):
    template_name = "accounts/password.html"
    success_url = reverse_lazy("home")
    success_message = "Your password is changed."


@login_not_required
@sensitive_post_parameters()
def setup(request: HttpRequest, token: str) -> HttpResponse:
    if not people.accepts_setup_token(token):
        messages.warning(request, "That set-up link has been used or has expired.")
        return redirect("home")
    form = NewAccountForm(request.POST or None)
    if not form.is_valid():
        return render(request, "accounts/setup.html", {"form": form})
    login(
        request,
        people.create_first_admin(token, form.cleaned_data["username"], form.cleaned_data["password1"]),
    )
    return redirect("home")


def phones(request: Request) -> HttpResponse:
    context = {"url": shared_url(request, "home")}
    if settings.CERTIFICATE == "own":
        context["url"] = certificates.first_visit(context["url"])
        context["fingerprint"] = certificates.own_fingerprint()
    return render(request, "teams/phones.html", context)


def memberships(request: Request) -> HttpResponse:
    held = request.user.memberships.select_related("collection").order_by("collection__name")
    return render(request, "teams/memberships.html", {"memberships": held})


class LoginRequiredMiddleware(middleware.LoginRequiredMiddleware):
    def handle_no_permission(
        self, request: HttpRequest, view_func: Callable[..., Any]
    ) -> HttpResponseRedirect:
        """A form's address may not be one to open, so signing in leads back to the form's page."""
        if request.method in ("GET", "HEAD"):
            return super().handle_no_permission(request, view_func)
        if request.accepts("text/html"):
            messages.warning(request, NOT_DONE)
        page = request.headers.get("Referer", "")
        is_ours = url_has_allowed_host_and_scheme(page, request.get_host())
        return redirect_to_login(urlsplit(page)._replace(scheme="", netloc="").geturl() if is_ours else "/")


@never_cache
def api_tokens(request: Request) -> HttpResponse:
    form = TokenForm(request.POST or None)
    key = tokens.create(request.user, **form.cleaned_data) if form.is_valid() else ""
    context = {
        "form": TokenForm() if key else form,
        "key": key,
        "tokens": request.user.api_tokens.unexpired(),
        "site_url": shared_url(request, "home"),
    }
    return render(request, "teams/tokens.html", context)


@require_POST
def revoke_token(request: Request, pk: int) -> HttpResponse:
    token = get_object_or_404(request.user.api_tokens, pk=pk)
    token.delete()
    messages.success(request, f"“{token}” no longer works.")
    return redirect("tokens")
