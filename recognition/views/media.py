"""Pictures, for those who may see them. Previews carry no metadata; originals, which do, are for editors."""

from uuid import UUID

from django.contrib.auth.decorators import login_not_required
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.utils.cache import get_conditional_response, patch_cache_control

from recognition import access, sample
from recognition.models import Role
from recognition.pictures.decoding import UnreadableImage
from recognition.storage import originals, previews
from recognition.storage.originals import MissingOriginal, Stored
from recognition.teams import public
from recognition.views.http import Request

CACHED_SECONDS = 3600


def _cacheable(response: HttpResponseBase) -> HttpResponseBase:
    patch_cache_control(response, private=True, max_age=CACHED_SECONDS)
    return response


def _preview(request: HttpRequest, stored: Stored, side: int) -> HttpResponseBase:
    etag = f'"{stored.content_hash}"'
    if unchanged := get_conditional_response(request, etag=etag):
        return _cacheable(unchanged)
    try:
        file = previews.open_preview(stored, side)
    except (MissingOriginal, UnreadableImage) as error:
        # An original that was indexed in place may be on a share that is not mounted.
        raise Http404 from error
    return _cacheable(FileResponse(file, content_type=previews.CONTENT_TYPE, headers={"ETag": etag}))


def image(request: Request, pk: int, side: int) -> HttpResponseBase:
    return _preview(request, access.get_image(request.user, pk), side)


def original(request: Request, pk: int) -> HttpResponseBase:
    stored = access.get_image(request.user, pk, Role.EDITOR)
    try:
        file = originals.open_file(stored)
    except MissingOriginal as error:
        raise Http404 from error
    return FileResponse(
        file, as_attachment=True, filename=stored.name, content_type="application/octet-stream"
    )


@login_not_required
def public_image(request: HttpRequest, key: str) -> HttpResponseBase:
    return _preview(request, public.get_image(key), previews.THUMBNAIL)


def query(request: Request, pk: UUID, side: int) -> HttpResponseBase:
    return _preview(request, access.get_query(request.user, pk), side)


def sample_query(request: Request, slug: str) -> HttpResponseBase:
    if slug not in sample.QUERIES:
        raise Http404
    return _cacheable(HttpResponse(sample.query_picture(slug), content_type="image/jpeg"))
