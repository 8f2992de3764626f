from django.db.models import Count
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render

from recognition import access
from recognition.models import Collection, Image, ImageClass
from recognition.views.http import Request, paged

IMAGES_A_PAGE = 60
CLASSES_A_PAGE = 40


def _chosen_class(collection: Collection, choice: str) -> ImageClass | None:
    if choice in ("", "none", "test"):
        return None
    if not choice.isdecimal():
        raise Http404
    return get_object_or_404(collection.classes, pk=choice)


def gallery(request: Request, pk: int) -> HttpResponse:
    """`?class=` takes a class's id, "none" for unlabelled images, or "test" for the test set."""
    collection = access.get_collection(request.user, pk)
    choice = request.GET.get("class", "")
    chosen = _chosen_class(collection, choice)
    searchable = collection.images.searchable()
    test_set = collection.images.live().filter(role=Image.Role.TEST)
    images = {"": searchable, "test": test_set}.get(choice, searchable.filter(image_class=chosen))
    sizes = dict(searchable.values_list("image_class").annotate(size=Count("*")))
    classes = paged(request, collection.classes.all(), CLASSES_A_PAGE, "classes")
    context = {
        "collection": collection,
        "tab": "images",
        "choice": choice,
        "chosen": chosen,
        "total": sum(sizes.values()),
        "unlabelled": sizes.get(None, 0),
        "tests": test_set.count(),
        "classes": classes,
        "class_sizes": [(image_class, sizes.get(image_class.pk, 0)) for image_class in classes],
        "page": paged(request, images.select_related("image_class").order_by("pk"), IMAGES_A_PAGE),
    }
    return render(request, "collections/images.html", context)


def detail(request: Request, pk: int) -> HttpResponse:
    return render(request, "collections/image.html", {"image": access.get_image(request.user, pk)})
