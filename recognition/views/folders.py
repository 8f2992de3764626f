"""Indexing a folder of the server's where it lies. Only admins may, since it reads any path."""

from django.http import HttpResponse
from django.shortcuts import redirect, render

from recognition import access, importing
from recognition.forms.teams import FolderForm
from recognition.models import Import
from recognition.views import errors
from recognition.views.http import Request


def page(request: Request, pk: int) -> HttpResponse:
    collection = access.get_collection(request.user, pk)
    access.require_admin(request.user)
    form = FolderForm(request.POST or None)
    if form.is_valid():
        with errors.on_form(form, "path"):
            import_ = importing.index_in_place(
                collection, request.user, form.cleaned_data["path"], form.options()
            )
            return redirect("import", import_.pk)
    scans = Import.objects.filter(collection=collection, in_place=True).select_related("job")
    latest = [scans.filter(source=path).first() for path in importing.scanned_folders(collection)]
    context = {"collection": collection, "tab": "upload", "form": form, "scans": latest}
    return render(request, "teams/folders.html", context)
