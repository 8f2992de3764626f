"""Pictures, for those who may see them. They are always previews, which carry no metadata."""

from uuid import UUID

from django.http import FileResponse, Http404, HttpResponse
from django.http.response import HttpResponseBase
from django.utils.cache import get_conditional_response, patch_cache_control

from recognition import access, sample
from recognition.storage import previews
from recognition.storage.originals import MissingOriginal, Stored
from recognition.views.http import Request
from recognition.vision.decoding import UnreadableImage

CACHED_SECONDS = 3600


def _cacheable(response: HttpResponseBase) -> HttpResponseBase:
    patch_cache_control(response, private=True, max_age=CACHED_SECONDS)
    return response


def _preview(request: Request, stored: Stored, side: int) -> HttpResponseBase:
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


def query(request: Request, pk: UUID, side: int) -> HttpResponseBase:
    return _preview(request, access.get_query(request.user, pk), side)


def sample_query(request: Request, slug: str) -> HttpResponseBase:
    if slug not in sample.QUERIES:
        raise Http404
    return _cacheable(HttpResponse(sample.query_picture(slug), content_type="image/jpeg"))
