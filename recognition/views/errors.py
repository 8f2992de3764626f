"""How pages show a `UserError`: as a message on the next page, on a form, or as JSON for a script."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps

from django.contrib import messages
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse, JsonResponse

from recognition.errors import UserError


@contextmanager
def as_message(request: HttpRequest, success: str = "") -> Iterator[None]:
    try:
        yield
    except UserError as error:
        messages.error(request, str(error))
    else:
        if success:
            messages.success(request, success)


@contextmanager
def on_form(form: BaseForm, field: str | None = None) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        form.add_error(field, str(error))


def as_json[**P](view: Callable[P, HttpResponse]) -> Callable[P, HttpResponse]:
    """For a view that a page's script calls. The script shows the text."""

    @wraps(view)
    def wrapped(*args: P.args, **kwargs: P.kwargs) -> HttpResponse:
        try:
            return view(*args, **kwargs)
        except UserError as error:
            return JsonResponse({"error": str(error)}, status=400)

    return wrapped
