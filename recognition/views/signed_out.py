"""What happens to a request whose session has ended."""

from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from django.contrib import messages
from django.contrib.auth import middleware
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponseRedirect
from django.utils.http import url_has_allowed_host_and_scheme

NOT_DONE = "You had been signed out, so that was not done. Sign in, and do it again."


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
