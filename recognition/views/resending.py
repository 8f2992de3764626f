"""A form that arrives twice, as from a double click, is acted on once and gets the same response twice.

Django masks the CSRF token anew for each page, so equal bodies come from one form of one page.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.db import DatabaseError
from django.db.models import Q
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.middleware.csrf import CSRF_TOKEN_LENGTH
from django.shortcuts import render
from django.utils import timezone
from django.utils.crypto import salted_hmac

from recognition.models.teams import SentForm

Handler = Callable[[HttpRequest], HttpResponse]

RESPONSE_LIFETIME = timedelta(seconds=10)
CLAIM_LIFETIME = timedelta(minutes=2)
WAIT_SECONDS, POLL_SECONDS = 20, 0.05
STILL_RUNNING = "You sent this form twice, and the first is still being handled. Look again in a moment."


def middleware(get_response: Handler) -> Handler:
    """Goes before the CSRF check, which the second of two sign-ins would fail."""

    def once(request: HttpRequest) -> HttpResponse:
        if not _is_page_form(request):
            return get_response(request)
        # With the origin, no other site can make a visitor's browser collect its own response.
        key = _hashed(request.get_full_path(), request.headers.get("Origin"), request.body)
        try:
            if earlier := _claim_or_replay(request, key):
                return earlier
        except DatabaseError:
            # The view meets the same trouble, and explains it.
            return get_response(request)
        response = get_response(request)
        with suppress(DatabaseError):
            _store_response(key, response)
        return response

    return once


def _is_page_form(request: HttpRequest) -> bool:
    is_form = request.method == "POST" and request.content_type == "application/x-www-form-urlencoded"
    return is_form and len(request.POST.get("csrfmiddlewaretoken", "")) == CSRF_TOKEN_LENGTH


def _claim_or_replay(request: HttpRequest, key: str) -> HttpResponse | None:
    """None if this request is the one to act."""
    browser = _hashed(request.COOKIES.get(settings.CSRF_COOKIE_NAME))
    # After another form, the same one is meant anew: switch off, switch on, go back, switch off.
    superseded = Q(browser=browser, answer__isnull=False) & ~Q(key=key)
    SentForm.objects.filter(superseded | Q(expires_at__lte=timezone.now())).delete()
    deadline = time.monotonic() + WAIT_SECONDS
    while True:
        claim = {"browser": browser, "expires_at": timezone.now() + CLAIM_LIFETIME}
        sent, is_first = SentForm.objects.get_or_create(key=key, defaults=claim)
        if is_first:
            return None
        if sent.answer:
            response = HttpResponseRedirect(sent.answer["location"])
            for cookie in sent.answer["cookies"]:
                response.cookies.load(cookie)
            return response
        if time.monotonic() >= deadline:
            return render(request, "503.html", {"reason": STILL_RUNNING}, status=503)
        time.sleep(POLL_SECONDS)


def _store_response(key: str, response: HttpResponse) -> None:
    """Only a redirect is kept. A page either shows errors, or a secret that must not be stored."""
    sent = SentForm.objects.filter(key=key)
    if isinstance(response, HttpResponseRedirect):
        cookies = [cookie.OutputString() for cookie in response.cookies.values()]
        answer = {"location": response.url, "cookies": cookies}
        sent.update(answer=answer, expires_at=timezone.now() + RESPONSE_LIFETIME)
    else:
        sent.delete()


def _hashed(*parts: object) -> str:
    return salted_hmac("sent-form", repr(parts), algorithm="sha256").hexdigest()
