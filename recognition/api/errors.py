"""Every error has one shape, whose `error` is what the command line gives for an unreadable image."""

from collections.abc import Callable
from http import HTTPStatus

from django.core.exceptions import ObjectDoesNotExist, PermissionDenied, RequestDataTooBig, TooManyFilesSent
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from ninja import Field, NinjaAPI, Schema
from ninja.errors import AuthenticationError, HttpError, ValidationError

from recognition.errors import UserError
from recognition.importing import ImportRefused
from recognition.pictures.decoding import UnreadableImage
from recognition.ratelimit import TooManyAttempts
from recognition.searching.filters import BadCriteria
from recognition.searching.recognizers import NotSearchable
from recognition.web import throttled

CODES = {
    400: "bad_request",
    401: "unauthorized",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    409: "refused",
    413: "too_large",
    422: "invalid",
    429: "rate_limited",
}
NOT_FOUND = "There is no such thing, or it is not shared with you."


class Error(Schema):
    error: str = Field(description="A sentence for people.")
    code: str = Field(description="A word for programs, such as `not_found`.")
    fields: dict[str, str] = Field(description="What is wrong with each field, when `code` is `invalid`.")


class Invalid(UserError):
    def __init__(self, fields: dict[str, str]) -> None:
        self.fields = fields


def error(status: int, text: object, code: str = "", fields: dict[str, str] | None = None) -> JsonResponse:
    body = {"error": str(text), "code": code or CODES.get(status, "server_error"), "fields": fields or {}}
    return JsonResponse(body, status=status, headers={"WWW-Authenticate": "Bearer"} if status == 401 else {})


def _invalid(fields: dict[str, str]) -> JsonResponse:
    return error(422, " ".join(f"{name}: {why.rstrip('.')}." for name, why in fields.items()), fields=fields)


def _fields(failure: ValidationError) -> dict[str, str]:
    """A place is such as ("body", "payload", "name") or ("query", "top")."""
    names = (".".join(map(str, e["loc"][2 if e["loc"][0] == "body" else 1 :])) for e in failure.errors[:20])
    return {name or "body": each["msg"] for name, each in zip(names, failure.errors, strict=False)}


HANDLERS: dict[type[Exception], Callable[..., HttpResponse]] = {
    **dict.fromkeys((UserError, ImportRefused), lambda failure: error(409, failure)),
    **dict.fromkeys((Http404, ObjectDoesNotExist), lambda _: error(404, NOT_FOUND)),
    AuthenticationError: lambda _: error(401, "Send a valid token, as “Authorization: Bearer TOKEN”."),
    BadCriteria: lambda failure: _invalid({failure.part: str(failure)}),
    HttpError: lambda failure: error(failure.status_code, failure),
    Invalid: lambda failure: _invalid(failure.fields),
    NotSearchable: lambda failure: error(409, failure, "not_searchable"),
    PermissionDenied: lambda failure: error(403, failure),
    RequestDataTooBig: lambda _: error(413, "A JSON body may have at most 2.5 MB. Send it in parts."),
    TooManyAttempts: lambda failure: throttled(error(429, failure), failure),
    TooManyFilesSent: lambda _: error(413, "A request may hold at most 100 files. Send a zip instead."),
    UnreadableImage: lambda failure: error(422, failure, "unreadable_image"),
    ValidationError: lambda failure: _invalid(_fields(failure)),
}


def install(api: NinjaAPI) -> None:
    for kind, handler in HANDLERS.items():
        api.add_exception_handler(kind, lambda _, failure, handler=handler: handler(failure))  # type: ignore[misc]


def middleware(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """Gives the same shape to what Django answers by itself: unknown addresses and methods, and crashes."""

    def reshape(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        is_error = response.status_code >= 400 and not isinstance(response, JsonResponse)
        if is_error and request.path.startswith("/api/"):
            response.content = error(
                response.status_code, f"{HTTPStatus(response.status_code).phrase}."
            ).content
            response["Content-Type"], response["Content-Length"] = "application/json", len(response.content)
        return response

    return reshape
