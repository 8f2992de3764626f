"""Browsing a collection's images, and changing many at once."""

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import Http404, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from recognition import access
from recognition.curation import boxes, browsing, images, moving, naming, trash
from recognition.curation.browsing import SHELVES, ImageFilter
from recognition.errors import UserError
from recognition.forms.posted import class_name_in, id_of
from recognition.models import Collection, Image, Role
from recognition.models.curation import Change
from recognition.text import counted
from recognition.views import errors
from recognition.views.http import Request, announce, back, paged

IMAGES_PER_PAGE = 60
CLASSES_PER_PAGE = 40


class ClassGone(UserError, Http404):
    pass


def _filter(request: Request, collection: Collection, params: QueryDict) -> ImageFilter:
    """`class` is a class's id or one of the shelves, and `q` the words to look for."""
    choice, text = params.get("class", ""), params.get("q", "")
    if (role := browsing.role_to_see(choice)) > Role.VIEWER:
        access.require(request.user, collection, role)
    if choice in SHELVES:
        return ImageFilter(collection, shelf=choice, text=text)
    class_id = id_of(choice)
    if (image_class := naming.current_classes(collection, [class_id]).get(class_id)) is None:
        raise ClassGone("That class is no longer there.")
    return ImageFilter(collection, image_class=image_class, text=text)


def gallery(request: Request, pk: int) -> HttpResponse:
    collection = access.get_collection(request.user, pk)
    try:
        view, sizes = _filter(request, collection, request.GET), browsing.count_images(collection)
    except ClassGone as error:
        messages.info(request, str(error))
        return redirect("images", pk)
    editable = access.collections(request.user, Role.EDITOR)
    may_edit = access.may(request.user, collection, Role.EDITOR)
    shelves = {shelf: size for shelf, size in sizes.shelves.items() if may_edit or shelf != "trash"}
    matching = browsing.classes_matching(collection, request.GET.get("find", ""))
    classes = paged(request, matching, CLASSES_PER_PAGE, "classes")
    page = paged(request, view.ids(), IMAGES_PER_PAGE)
    context = {
        "collection": collection,
        "tab": "images",
        "view": view,
        "title": view.image_class.name if view.image_class else SHELVES[view.shelf],
        "may_edit": may_edit,
        "is_empty": not any(shelves.values()) and not collection.classes.exists(),
        "shelves": [(shelf, SHELVES[shelf], size) for shelf, size in shelves.items() if size or not shelf],
        "classes": classes,
        "class_sizes": [(each, sizes.classes.get(each.pk, 0)) for each in classes],
        "page": page,
        "images": browsing.load_images(list(page)),
        "destinations": editable.exclude(pk=pk).only("name") if may_edit else [],
    }
    return render(request, "collections/images.html", context)


def neighbours(request: Request, image: Image) -> tuple[int | None, int | None] | None:
    """In the list that the address names, if it names one: a view of the gallery, or the ids in `among`."""
    if among := request.GET.get("among"):
        ids = [None, *(id_of(text) for text in among.split(",") if text), None]
        return (
            (ids[ids.index(image.pk) - 1], ids[ids.index(image.pk) + 1]) if image.pk in ids else (None, None)
        )
    if "class" in request.GET:
        return _filter(request, image.collection, request.GET).neighbours(image)
    return None


def detail(request: Request, pk: int) -> HttpResponse:
    """For a dialog. Its arrows step through the list that the address names."""
    image = access.get_image(request.user, pk)
    context: dict[str, object] = {"image": image, "boxes": boxes.of(image)}
    context["previous"], context["next"] = neighbours(request, image) or (None, None)
    return render(request, "collections/image.html", context)


@require_POST
def edit(request: Request, pk: int) -> HttpResponse:
    collection = access.get_collection(request.user, pk, Role.EDITOR)
    with errors.as_message(request):
        announce(request, _apply(request, collection, _selected(request, collection)))
    return back(request, "images", pk)


@require_POST
def empty_trash(request: Request, pk: int) -> HttpResponse:
    collection = access.get_collection(request.user, pk, Role.OWNER)
    seen = id_of(request.POST["seen"]) if "seen" in request.POST else None
    with errors.as_message(request):
        messages.success(request, f"Deleted {counted(trash.empty(collection, seen), 'image')} for good.")
    return back(request, "images", pk)


def _selected(request: Request, collection: Collection) -> list[int]:
    """`all` holds how many images the view had when they were all selected."""
    if expected := request.POST.get("all"):
        ids = list(_filter(request, collection, request.POST).ids())
        if str(len(ids)) != expected:
            raise UserError("The images here changed after you selected them. Select them again.")
        return ids
    if ids := [id_of(text) for text in request.POST.getlist("image")]:
        return ids
    raise UserError("Select some images first.")


def _apply(request: Request, collection: Collection, ids: list[int]) -> Change:
    user = request.user
    match request.POST.get("action"):
        case "relabel":
            return images.relabel(collection, ids, class_name_in(request.POST, collection), user)
        case "unlabel":
            return images.relabel(collection, ids, None, user)
        case "trash":
            return images.trash(collection, ids, user)
        case "restore":
            return images.restore(collection, ids, user)
        case "test" | "train" as role:
            return images.set_role(collection, ids, role, user)
        case "move":
            destination = access.get_collection(user, id_of(request.POST.get("to", "")), Role.EDITOR)
            return moving.move(collection, ids, destination, user)
    raise BadRequest("There is no such action.")
