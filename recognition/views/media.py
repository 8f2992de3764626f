"""Pictures, for those who may see them. Previews carry no metadata."""

from uuid import UUID

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase

from recognition import access, sample, web
from recognition.storage import previews
from recognition.teams import public
from recognition.views.http import Request


def image(request: Request, pk: int, side: int) -> HttpResponseBase:
    return web.preview_response(request, access.get_image(request.user, pk), side)


@login_not_required
def public_image(request: HttpRequest, key: str) -> HttpResponseBase:
    return web.preview_response(request, public.get_image(key), previews.THUMBNAIL)


def query(request: Request, pk: UUID, side: int) -> HttpResponseBase:
    return web.preview_response(request, access.get_query(request.user, pk), side)


def sample_query(request: Request, slug: str) -> HttpResponseBase:
    if slug not in sample.QUERIES:
        raise Http404
    return web.cacheable(HttpResponse(sample.query_picture(slug), content_type="image/jpeg"))
