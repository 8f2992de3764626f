"""What the views of every area share."""

import io
from collections.abc import Sequence
from typing import Any

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.forms import BaseForm
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme

from recognition.models.curation import Change
from recognition.web import Request as Request


def paged(request: HttpRequest, rows: QuerySet | Sequence[Any], size: int, parameter: str = "page") -> Page:
    return Paginator(rows, size).get_page(request.GET.get(parameter))


def csv_file(table: bytes, name: str) -> FileResponse:
    return FileResponse(io.BytesIO(table), as_attachment=True, filename=name, content_type="text/csv")


def valid(form: BaseForm) -> dict:
    """For a form that its page cannot fill in wrongly."""
    if not form.is_valid():
        raise BadRequest
    return form.cleaned_data


def announce(request: HttpRequest, change: Change) -> None:
    """The next page shows a toast with an Undo button."""
    messages.success(request, change.summary, extra_tags=reverse("undo", args=[change.pk]))


def is_ours(url: str) -> bool:
    return url.startswith("/") and url_has_allowed_host_and_scheme(url, allowed_hosts=None)


def back(request: HttpRequest, page: str, pk: object) -> HttpResponse:
    """To the form's `next`, if that is a page of this site."""
    url = request.POST.get("next", "")
    return redirect(url if is_ours(url) else reverse(page, args=[pk]))
