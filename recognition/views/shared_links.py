"""Sharing a result with the collection's members, and the page that they then see."""

from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from recognition import access, web
from recognition.models.sharing import SharedLink
from recognition.teams import shared_links
from recognition.views.http import Request
from recognition.views.results import result_context


@never_cache
def dialog(request: Request, pk: UUID) -> HttpResponse:
    """A POST makes the link, or with `revoke` ends it."""
    query = access.get_query(request.user, pk)
    revoked = request.POST.get("revoke")
    if revoked:
        # By its key, so that an outdated dialog does not end a newer link.
        SharedLink.objects.filter(query=query, key=revoked).delete()
    elif request.method == "POST":
        shared_links.create(query)
    link = SharedLink.objects.filter(query=query).first()
    url = link and web.shared_url(request, "shared_result", link.key)
    return render(request, "teams/share.html", {"query": query, "link": link, "url": url, "revoked": revoked})


@never_cache
def page(request: Request, key: str) -> HttpResponse:
    try:
        link = shared_links.get(request.user, key)
    except Http404:
        return render(request, "teams/shared_gone.html", status=404)
    context = {"link": link, "may_revoke": shared_links.may_revoke(request.user, link)}
    return render(request, "teams/shared.html", result_context(link.query) | context)


def preview(request: Request, key: str) -> HttpResponseBase:
    return web.revocable_preview(shared_links.get(request.user, key).query)


@require_POST
def revoke(request: Request, key: str) -> HttpResponse:
    query = shared_links.revoke(request.user, key)
    messages.success(request, "That link no longer works.")
    return redirect("search", query.collection_id)
