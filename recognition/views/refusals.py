from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse

from recognition.ratelimit import TooManyAttempts
from recognition.teams.errors import TeamError


@contextmanager
def reported(request: HttpRequest, success: str) -> Iterator[None]:
    """Says on the next page how the block went."""
    try:
        yield
    except TeamError as error:
        messages.error(request, str(error))
    else:
        messages.success(request, success)


def valid(form: BaseForm) -> dict:
    """For a form that its page cannot fill in wrongly."""
    if not form.is_valid():
        raise BadRequest
    return form.cleaned_data


def throttled(response: HttpResponse, error: TooManyAttempts) -> HttpResponse:
    response.status_code = 429
    response["Retry-After"] = error.seconds
    return response
