from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.http import JsonResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status

from recognition import access, web
from recognition.api.base import Input, gives, paged
from recognition.api.errors import Invalid
from recognition.errors import UserError
from recognition.models import Role
from recognition.models.results import SearchResult
from recognition.models.sharing import Website
from recognition.searching.results import update_classes
from recognition.storage import previews
from recognition.teams import shared_links, websites
from recognition.web import Request

router = Router(tags=["Sharing"])


class SharedLinkOut(Schema):
    key: str
    url: str = Field(description="The page. It opens only for members of the collection.")
    expires_at: datetime = Field(description="When the search itself is deleted.")


class SharedResult(SearchResult):
    shared_by: str


class WebsiteOut(Schema):
    id: int
    origin: str


class NewWebsite(Input):
    origin: str = Field(
        max_length=2000,
        description="Of a page's address, only the scheme, host and port are kept.",
        examples=["https://shop.example.com"],
    )


class Snippets(Schema):
    frame: str = Field(description="HTML that shows the public search in a frame.")
    script: str = Field(description="HTML that calls the public search, to start your own design from.")


@router.put("/searches/{uuid:search_id}/link", response=SharedLinkOut)
def share_search(request: Request, search_id: UUID) -> dict[str, Any]:
    """Lets the collection's members see a search that you kept. Asking again gives the same link."""
    query = access.get_query(request.user, search_id)
    key = shared_links.create(query).key
    return {"key": key, "url": web.shared_url(request, "shared_result", key), "expires_at": query.expires_at}


@router.get("/shared/{slug:key}", response=SharedResult, by_alias=True)
def get_shared_result(request: Request, key: str) -> JsonResponse:
    query = shared_links.get(request.user, key).query
    result = query.result
    update_classes(query.collection, [result])
    return JsonResponse({**result.as_json(), "shared_by": str(query.user)})


@router.get("/shared/{slug:key}/preview", openapi_extra=gives(previews.CONTENT_TYPE))
def get_shared_preview(request: Request, key: str) -> HttpResponseBase:
    return web.revocable_preview(shared_links.get(request.user, key).query)


@router.delete("/shared/{slug:key}", response={204: None})
def revoke_shared_link(request: Request, key: str) -> Status:
    """For whoever shared it, and for owners."""
    shared_links.revoke(request.user, key)
    return Status(204, None)


@router.get("/collections/{int:collection_id}/websites", response=list[WebsiteOut])
@paged
def list_websites(request: Request, collection_id: int) -> QuerySet[Website]:
    """Those that may frame the public search, or call it from a browser. For owners."""
    return access.get_collection(request.user, collection_id, Role.OWNER).websites.all()


@router.post("/collections/{int:collection_id}/websites", response={201: WebsiteOut})
def add_website(request: Request, collection_id: int, payload: NewWebsite) -> Status:
    collection = access.get_collection(request.user, collection_id, Role.OWNER)
    try:
        return Status(201, websites.add(collection, payload.origin))
    except UserError as error:
        raise Invalid({"origin": str(error)}) from error


@router.delete("/collections/{int:collection_id}/websites/{int:website_id}", response={204: None})
def remove_website(request: Request, collection_id: int, website_id: int) -> Status:
    collection = access.get_collection(request.user, collection_id, Role.OWNER)
    get_object_or_404(collection.websites, pk=website_id).delete()
    return Status(204, None)


@router.get("/collections/{int:collection_id}/snippets", response=Snippets)
def get_snippets(request: Request, collection_id: int) -> dict[str, str]:
    """To paste into a website that is listed. For owners."""
    return web.snippets(request, access.get_collection(request.user, collection_id, Role.OWNER))
