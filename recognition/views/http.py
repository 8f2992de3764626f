"""What the views of every area share."""

from collections.abc import Sequence
from typing import Any

from django.contrib.auth.models import User
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, JsonResponse


class Request(HttpRequest):
    """A request that has passed the login middleware."""

    user: User


def paged(request: HttpRequest, rows: QuerySet | Sequence[Any], size: int, parameter: str = "page") -> Page:
    return Paginator(rows, size).get_page(request.GET.get(parameter))


def refusal(reason: object) -> JsonResponse:
    """An answer whose text the page's script shows to the user."""
    return JsonResponse({"error": str(reason)}, status=400)
