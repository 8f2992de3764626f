from django.contrib import messages
from django.http import FileResponse, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.utils import timezone

from recognition import access
from recognition.importing import ImportRefused, export
from recognition.jobs import kinds
from recognition.models import Role
from recognition.views.http import Request

EXPORTS_SHOWN = 10


def page(request: Request, pk: int) -> HttpResponse:
    """For editors alone: originals keep their metadata, and with it any GPS position."""
    collection = access.get_collection(request.user, pk, Role.EDITOR)
    jobs = collection.jobs.filter(kind=kinds.EXPORT.name).exclude(
        finished_at__lt=timezone.now() - export.KEPT_FOR
    )
    running = jobs.active().first()
    if request.method == "POST":
        if not running:
            export.start_export(collection, request.user)
        return redirect("export", pk)
    context = {
        "collection": collection,
        "tab": "images",
        "running": running,
        "ended": jobs.exclude(finished_at=None).select_related("user")[:EXPORTS_SHOWN],
        "days": export.KEPT_FOR.days,
    }
    return render(request, "collections/export.html", context)


def download(request: Request, pk: int) -> HttpResponseBase:
    job = access.get_job(request.user, pk, Role.EDITOR)
    try:
        return FileResponse(export.open_export(job), as_attachment=True, filename=export.download_name(job))
    except ImportRefused as error:
        messages.error(request, str(error))
        return redirect("export", job.collection_id)
