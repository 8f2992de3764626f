"""Indexing a folder of the server's where it lies. Only admins may, since it reads any path."""

from django.http import HttpResponse
from django.shortcuts import redirect, render

from recognition import access, importing
from recognition.forms.teams import FolderForm
from recognition.views.http import Request


def page(request: Request, pk: int) -> HttpResponse:
    collection = access.get_collection(request.user, pk)
    access.require_admin(request.user)
    form = FolderForm(request.POST or None)
    if form.is_valid():
        try:
            scan = importing.index_in_place(
                collection, request.user, form.cleaned_data["path"], form.options()
            )
            return redirect("import", scan.pk)
        except importing.ImportRefused as error:
            form.add_error("path", str(error))
    scans = collection.imports.filter(in_place=True).select_related("job")
    latest = [scans.filter(source=path).first() for path in importing.scanned_folders(collection)]
    context = {"collection": collection, "tab": "upload", "form": form, "scans": latest}
    return render(request, "teams/folders.html", context)
