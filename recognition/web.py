"""What the pages, the API and the admin share: addresses, picture responses and the collection's form."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth.models import User
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.cache import get_conditional_response, patch_cache_control

from recognition import access
from recognition.curation import offers
from recognition.models import Collection, Query, Role
from recognition.pictures.decoding import UnreadableImage
from recognition.ratelimit import TooManyAttempts
from recognition.storage import originals, previews
from recognition.storage.originals import MissingOriginal, Stored

CACHED_SECONDS = 3600


class Request(HttpRequest):
    """A request whose user is known, by session or by token."""

    user: User


def percent(share: float) -> str:
    """A whole percentage that says 0% or 100% only when that is exactly so."""
    if 0 < share < 0.005:
        return "<1%"
    return f"{min(round(share * 100), 99 if share < 1 else 100)}%"


def shared_url(request: HttpRequest, name: str, *args: object) -> str:
    return absolute_url(request, reverse(name, args=args))


def absolute_url(request: HttpRequest, path: str) -> str:
    """By the site's own address where it has one, since the sender may be browsing as "localhost"."""
    return settings.SITE_URL + path if settings.SITE_URL else request.build_absolute_uri(path)


def snippets(request: HttpRequest, collection: Collection) -> dict[str, str]:
    """HTML that puts the public search on another website: in a frame, or with a script."""
    urls = {
        "frame": shared_url(request, "embedded_search", collection.pk),
        "script": shared_url(request, "api:search_publicly", collection.pk),
    }
    return {
        kind: render_to_string(f"teams/snippets/{kind}.html", {"collection": collection, "url": url}).strip()
        for kind, url in urls.items()
    }


def throttled(response: HttpResponse, error: TooManyAttempts) -> HttpResponse:
    response.status_code = 429
    response["Retry-After"] = error.seconds
    return response


def cacheable(response: HttpResponseBase) -> HttpResponseBase:
    patch_cache_control(response, private=True, max_age=CACHED_SECONDS)
    return response


def preview_response(request: HttpRequest, stored: Stored, side: int) -> HttpResponseBase:
    etag = f'"{stored.content_hash}"'
    if unchanged := get_conditional_response(request, etag=etag):
        return cacheable(unchanged)
    try:
        file = previews.open_preview(stored, side)
    except (MissingOriginal, UnreadableImage) as error:
        # An original that was indexed in place may be on a share that is not mounted.
        raise Http404 from error
    return cacheable(FileResponse(file, content_type=previews.CONTENT_TYPE, headers={"ETag": etag}))


def offer_response(request: Request, pk: int, side: int) -> FileResponse:
    """Editors see another user's photo only for as long as it waits for them."""
    return revocable_preview(offers.get_waiting(request.user, pk).query, side)


def revocable_preview(query: Query, side: int = previews.PREVIEW) -> FileResponse:
    """Another user's photo, which no cache may keep."""
    file = previews.open_preview(query, side)
    return FileResponse(file, content_type=previews.CONTENT_TYPE, headers={"Cache-Control": "no-store"})


def original_response(request: Request, pk: int) -> FileResponse:
    """For editors, since an original carries metadata."""
    image = access.get_image(request.user, pk, Role.EDITOR)
    try:
        file = originals.open_file(image)
    except MissingOriginal as error:
        raise Http404 from error
    return FileResponse(
        file, as_attachment=True, filename=image.name, content_type="application/octet-stream"
    )


class CollectionForm(forms.ModelForm):
    class Meta:
        model = Collection
        fields = ["name", "description"]
        labels = {"description": "Description (optional)"}
        widgets = {
            "name": forms.TextInput(
                {"autofocus": True, "placeholder": "Spare parts, record sleeves, leaves…"}
            ),
            "description": forms.Textarea({"rows": 3}),
        }

    def __init__(self, user: access.Visitor, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.user = user

    def clean_name(self) -> str:
        """Only among the user's own collections: a refusal would reveal anyone else's."""
        name: str = self.cleaned_data["name"]
        if name != self.instance.name and access.collections(self.user).filter(name=name).exists():
            raise forms.ValidationError("That name is taken. Choose another.")
        return name
