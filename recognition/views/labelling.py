"""The Label tab: suggestions to accept or correct."""

from collections.abc import Iterable, Sequence
from functools import cache, partial
from typing import Any

from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import render
from django.views.decorators.http import require_POST

from recognition import access
from recognition.curation import browsing, images, naming
from recognition.errors import UserError
from recognition.forms.posted import class_name_in, id_of
from recognition.labelling import deciding, suggestions, typed_names
from recognition.labelling.suggestions import Batch, Choice, Round, Suggestion
from recognition.models import Collection, Image, Role
from recognition.views import errors
from recognition.views import images as gallery
from recognition.views.http import Request, announce, back

PARTS = {"classes": "By class", "useful": "Most useful next", "new": "New classes", "model": "Model’s labels"}
BATCHES_LISTED, EXAMPLES_SHOWN, SKIPS_KEPT = 30, 3, 100


def page(request: Request, pk: int) -> HttpResponse:
    collection = access.get_collection(request.user, pk, Role.EDITOR)
    context: dict[str, Any] = {"collection": collection, "tab": "labelling"}
    try:
        round_ = suggestions.current(collection)
    except UserError as error:
        return render(request, "labelling/waiting.html", {**context, "reason": error})
    if "HX-Request" in request.headers:  # The page that waited for a training has no script or styles.
        return HttpResponse(headers={"HX-Refresh": "true"})
    counts = suggestions.counts(collection)
    part = request.GET.get("part", "")
    if part not in PARTS:
        part = "classes" if round_.batches else "model" if counts.unconfirmed and not round_.by_row else "new"
    context |= {
        "part": part,
        "parts": [
            each for each in PARTS.items() if each[0] != "model" or counts.unconfirmed or part == "model"
        ],
        "counts": counts,
        "considered": len(round_.by_row),
        "suggested": len(round_.at_least(0)),
        "sure": len(round_.sure),
        "reads_names": typed_names.can_read(collection),
    }
    if part == "useful":
        return render(request, "labelling/useful.html", context | _most_useful(request, round_))
    if part == "model":
        batches = suggestions.unconfirmed_batches(collection, round_)
    else:
        batches = round_.clusters if part == "new" else round_.batches
    return render(request, "labelling/batch.html", context | _chosen_batch(request, batches))


def _most_useful(request: Request, round_: Round) -> dict[str, Any]:
    skipped = [id_of(text) for text in request.GET.get("skip", "").split()]
    context: dict[str, Any] = {"has_skipped": bool(skipped)}
    for image, suggestion in _with_images(round_.most_useful(1, set(skipped))):
        context |= {
            "image": image,
            "choices": [(each, _examples(each)[:1]) for each in suggestion.choices],
            "skip": " ".join(map(str, [*skipped, image.pk][-SKIPS_KEPT:])),
        }
    return context


def _chosen_batch(request: Request, batches: Sequence[Batch]) -> dict[str, Any]:
    """The address names a batch by one of its images, since the order changes with every decision."""
    if not batches:
        return {}
    wanted = id_of(request.GET["image"]) if "image" in request.GET else None
    having = (n for n, each in enumerate(batches) if any(one.image_id == wanted for one in each.images))
    place = next(having, 0)
    batch, start = batches[place], place - place % BATCHES_LISTED
    return {
        "batch": batch,
        "images": _with_images(batch.images),
        "examples": _examples(batch.image_class) if batch.image_class else [],
        "listed": batches[start : start + BATCHES_LISTED],
        "earlier": batches[start - BATCHES_LISTED] if start else None,
        "later": next(iter(batches[start + BATCHES_LISTED :]), None),
        "following": batches[(place + 1) % len(batches)] if len(batches) > 1 else None,
    }


def _with_images(found: Iterable[Suggestion]) -> list[tuple[Image, Suggestion]]:
    by_id = {each.image_id: each for each in found}
    return [(image, by_id[image.pk]) for image in browsing.load_images(list(by_id))]


def _examples(image_class: Choice) -> list[int]:
    confirmed = Image.objects.searchable().filter(image_class=image_class.id, unconfirmed=False)
    return list(confirmed.order_by("pk").values_list("pk", flat=True)[:EXAMPLES_SHOWN])


@require_POST
def decide(request: Request, pk: int) -> HttpResponse:
    collection = access.get_collection(request.user, pk, Role.EDITOR)
    with errors.as_message(request):
        announce(
            request, deciding.decide(collection, *_decisions(collection, request.POST), user=request.user)
        )
    return back(request, "labelling", pk)


def _decisions(collection: Collection, sent: QueryDict) -> tuple[dict[int, int | str], list[tuple[int, int]]]:
    """A ticked image gets `class`, or `name`. Another gets its own class or name, or turns `class` down."""
    suggested = id_of(text) if (text := sent.get("class")) else None
    ticked, labels, rejections = set(sent.getlist("ticked")), dict[int, int | str](), []
    class_name = cache(partial(naming.by_title, collection))
    for text in sent.getlist("image"):
        if text in ticked:
            labels[id_of(text)] = suggested or class_name(sent.get("name", ""))
        elif name := sent.get(f"name-{text}", "").strip():
            labels[id_of(text)] = class_name(name)
        elif chosen := sent.get(f"class-{text}"):
            labels[id_of(text)] = id_of(chosen)
        elif suggested:
            rejections.append((id_of(text), suggested))
    return labels, rejections


@require_POST
def sort_by_names(request: Request, pk: int) -> HttpResponse:
    """A refusal keeps what was typed."""
    collection, typed = access.get_collection(request.user, pk, Role.EDITOR), request.POST.get("names", "")
    try:
        announce(request, typed_names.add(collection, typed.splitlines(), request.user))
    except UserError as error:
        context = {"collection": collection, "tab": "labelling", "typed": typed, "error": error}
        return render(request, "labelling/names.html", context)
    return back(request, "labelling", pk)


@require_POST
def model_labels(request: Request, pk: int) -> HttpResponse:
    collection = access.get_collection(request.user, pk, Role.EDITOR)
    with errors.as_message(request):
        if (action := request.POST.get("action")) == "withdraw":
            announce(request, deciding.withdraw(collection, request.user))
        else:
            confidence = 0 if action == "all" else None
            announce(request, deciding.let_model_label(collection, confidence, request.user))
    return back(request, "labelling", pk)


@require_POST
def label_image(request: Request, pk: int) -> HttpResponse:
    """From the viewer, which stays open. The page behind it offers to undo the last change."""
    image = access.get_image(request.user, pk, Role.EDITOR)
    try:
        name = class_name_in(request.POST, image.collection).strip()
        if image.unconfirmed or name != (image.image_class.name if image.image_class else ""):
            change = images.relabel(image.collection, [pk], name or None, request.user)
            list(messages.get_messages(request))  # Reading them drops those of earlier changes.
            announce(request, change)
    except UserError as error:
        messages.error(request, str(error))
        return HttpResponse(headers={"HX-Refresh": "true"})
    return gallery.detail(request, pk)
