"""Searching by words and filters, and searching everywhere."""

from collections.abc import Iterable
from typing import Any

from django.http import HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.views.decorators.http import require_POST

from recognition import access
from recognition.errors import UserError
from recognition.forms.search import PhotoForm, criteria_in
from recognition.models import RecordField
from recognition.searching import everywhere
from recognition.searching.columns import folded
from recognition.searching.filters import BadCriteria, Criteria
from recognition.searching.listing import ADDED, TITLE, Group, Item, Listing
from recognition.views import errors
from recognition.views.http import Request, paged

PER_PAGE, PER_COLLECTION, DETAILS = 48, 6, 2
GROUPS: dict[str, Group] = {"image": "image", "class": "class"}
ORDERS = {
    RecordField.Type.TEXT: ("A to Z", "Z to A"),
    RecordField.Type.NUMBER: ("lowest first", "highest first"),
    RecordField.Type.MONEY: ("lowest first", "highest first"),
    RecordField.Type.DATE: ("oldest first", "newest first"),
}


def find(request: Request, pk: int) -> HttpResponse:
    collection = access.get_collection(request.user, pk)
    sort, group = request.GET.get("sort", ""), GROUPS.get(request.GET.get("group", ""), "auto")
    context: dict[str, Any] = {"collection": collection, "tab": "search", "sort": sort}
    try:
        listing = Listing(collection, criteria_in(request.GET), sort, group)
    except BadCriteria as error:
        # Such as a bookmark that names a field which has gone.
        return render(request, "search/find.html", context | {"problem": error})
    page, fields = paged(request, listing, PER_PAGE), [each.field for each in listing.table.fields.values()]
    shown = [
        sort.removeprefix("-"),
        *(field.name for field in fields if field.type == RecordField.Type.MONEY),
    ]
    context |= {
        "listing": listing,
        "page": page,
        "tiles": _tiles(page.object_list, listing.criteria, shown),
        "among": ",".join(str(item.id) for item in page.object_list),
        "orders": _orders(fields, listing.criteria).items(),
        "facets": listing.facets(),
        "ranges": listing.ranges(),
    }
    return render(request, "search/find.html", context)


def find_everywhere(request: Request) -> HttpResponse:
    try:
        criteria = Criteria.of(request.GET.get("q", ""))
    except BadCriteria as error:
        return render(request, "search/everywhere.html", {"problem": error})
    found = everywhere.by_words(access.collections(request.user), criteria, PER_COLLECTION)
    prices = RecordField.objects.filter(collection__in=[each.collection.id for each in found], type="money")
    sections = [
        (
            each,
            _tiles(each.items, criteria, [p.name for p in prices if p.collection_id == each.collection.id]),
        )
        for each in found
    ]
    return render(request, "search/everywhere.html", {"text": criteria.text, "sections": sections})


@require_POST
@errors.as_json
def ask_everywhere(request: Request) -> HttpResponse:
    form, criteria = PhotoForm(request.POST, request.FILES), Criteria.of(request.POST.get("q", ""))
    if not form.is_valid():
        raise UserError(form.first_error())
    collections, photo = access.collections(request.user), form.cleaned_data["photo"]
    found = everywhere.by_photo(collections, photo, criteria, PER_COLLECTION)
    context = {
        "matches": [each for each in found.results if each.result.matched],
        "others": [each for each in found.results if not each.result.matched],
        "searched": len(found.results),
        "skipped": found.skipped,
        "text": criteria.text,
    }
    return JsonResponse({"html": render_to_string("search/everywhere_photo.html", context, request)})


def _tiles(
    items: Iterable[Item], criteria: Criteria, shown: list[str]
) -> list[tuple[Item, list[tuple[str, str]]]]:
    """Each item with a few of its fields: those in `shown`, and those that have the words."""
    words = folded(criteria.text).split()

    def details(item: Item) -> list[tuple[str, str]]:
        having = [name for name, text in item.extra.items() if any(word in folded(text) for word in words)]
        names = dict.fromkeys([*shown, *(having if item.found_by == "text" else [])])
        return [(name, item.extra[name]) for name in names if item.extra.get(name, item.title) != item.title]

    return [(item, details(item)[:DETAILS]) for item in items]


def _orders(fields: list[RecordField], criteria: Criteria) -> dict[str, str]:
    orders = {
        "": "Best first" if criteria.text else "As imported",
        TITLE: "By title",
        f"-{ADDED}": "Last added first",
    }
    for field in fields:
        if field.type in ORDERS and not field.is_title:
            rising, falling = ORDERS[RecordField.Type(field.type)]
            orders |= {field.name: f"{field.name}, {rising}", f"-{field.name}": f"{field.name}, {falling}"}
    return orders
