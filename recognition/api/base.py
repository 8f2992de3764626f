"""What the endpoints share: tokens, paging, and the bounds of their input."""

import io
import json
from collections.abc import Sequence
from typing import Annotated, Any, BinaryIO

from django.core.exceptions import BadRequest, PermissionDenied
from django.db.models import QuerySet
from django.http import FileResponse, HttpRequest
from django.utils.datastructures import MultiValueDict
from ninja import Field, Schema
from ninja.pagination import PaginationBase
from ninja.pagination import paginate as paginate_with
from ninja.parser import Parser
from ninja.security import HttpBearer
from pydantic import ConfigDict, StringConstraints

from recognition.models.teams import ApiToken
from recognition.teams import tokens

# The most that a database's integer holds.
Id = Annotated[int, Field(ge=1, le=2**63 - 1)]
Ids = Annotated[list[Id], Field(min_length=1, max_length=100_000)]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=255)]
Share = Annotated[float, Field(ge=0, le=1)]
Seconds = Annotated[float, Field(ge=0, le=60, description="How many seconds to wait for the work to end.")]


class Input(Schema):
    """A misspelt key is an error, not a change that silently fails to happen."""

    model_config = ConfigDict(extra="forbid")


class Token(HttpBearer):
    """`searches` marks an endpoint that a read-only token may use, whatever its method."""

    def __init__(self, searches: bool = False) -> None:
        super().__init__()
        self.searches = searches

    def authenticate(self, request: HttpRequest, token: str) -> ApiToken | None:
        found = tokens.find(token.strip())
        if found is None:
            return None
        if found.read_only and not (self.searches or request.method == "GET"):
            raise PermissionDenied("This token may only search and read.")
        if "%00" in request.POST.urlencode():
            raise BadRequest
        request.user = found.user
        return found


SEARCHES = Token(searches=True)


class StorableJson(Parser):
    """Refuses what JSON can spell and a database cannot keep: NaN, half a surrogate pair, and NUL."""

    def parse_body(self, request: HttpRequest) -> dict[str, Any]:
        parsed = json.loads(request.body)
        text = json.dumps(parsed, allow_nan=False, ensure_ascii=False).encode()
        if b"\\u0000" in text.replace(b"\\\\", b""):
            raise ValueError("NUL")
        return parsed

    def parse_querydict(self, data: MultiValueDict, list_fields: list[str], request: HttpRequest) -> dict:
        """A form sends the fields that were left empty, too."""
        parsed = super().parse_querydict(data, list_fields, request)
        return {name: value for name, value in parsed.items() if value != ""}


class Paging(PaginationBase):
    class Input(Schema):
        limit: int = Field(100, ge=1, le=1000)
        offset: int = Field(0, ge=0, le=2**31)

    class Output(Schema):
        count: int = Field(description="Of all pages together.")
        next: str | None = Field(description="The address of the next page, if there is one.")
        items: list[Any]

    def paginate_queryset(
        self, queryset: QuerySet, pagination: Input, request: HttpRequest, **params: Any
    ) -> dict[str, Any]:
        return page_of(queryset, self._items_count(queryset), pagination, request)


def page_of(
    rows: QuerySet | Sequence[Any], count: int, paging: Paging.Input, request: HttpRequest
) -> dict[str, Any]:
    end, query = paging.offset + paging.limit, request.GET.copy()
    query["offset"] = str(end)
    following = request.build_absolute_uri(f"?{query.urlencode()}") if end < count else None
    return {"count": count, "next": following, "items": list(rows[paging.offset : end])}


paged = paginate_with(Paging)


def gives(content_type: str) -> dict[str, Any]:
    """Describes an endpoint that answers with a file."""
    content = {content_type: {"schema": {"type": "string", "format": "binary"}}}
    return {"responses": {200: {"description": "The file", "content": content}}}


def download(content: bytes | BinaryIO, name: str, content_type: str) -> FileResponse:
    file = io.BytesIO(content) if isinstance(content, bytes) else content
    return FileResponse(file, as_attachment=True, filename=name, content_type=content_type)
