"""What the page of a search's result is made from."""

from collections.abc import Iterable
from typing import Any
from uuid import UUID

from recognition.forms.search import SearchForm
from recognition.models import Collection, Query
from recognition.models.results import FoundClass, FoundImage, SearchResult, told_apart
from recognition.searching.results import update_classes
from recognition.views.overlay import overlay_of

# For stored results that name no candidates: the fraction of the best score that makes a class one.
CANDIDATE_FRACTION = 0.4


def with_results(collection: Collection, queries: Iterable[Query]) -> list[tuple[Query, SearchResult]]:
    """Each query, with its result under today's class names."""
    pairs = [(query, query.result) for query in queries]
    update_classes(collection, [result for _, result in pairs])
    return pairs


def found_images(collection: Collection, result: SearchResult) -> list[FoundImage]:
    """The result's images, except those deleted since."""
    live = collection.images.live().filter(pk__in=[image.id for image in result.images])
    kept = set(live.values_list("pk", flat=True))
    return [image for image in result.images if image.id in kept]


def _layers(result: SearchResult) -> list[str]:
    offered = {"outlines": True, "heat": result.heat_map, "labels": result.label_map, "plain": True}
    return [layer for layer, available in offered.items() if available]


def _has_pyramid_vote(collection: Collection) -> bool:
    """The vote needs the classifier, which only a model that has learned kinds of things has."""
    stages = collection.active_version.summary.get("stages", []) if collection.active_version else []
    return any(stage["name"] == "classifier" and stage["kept"] for stage in stages)


def _candidates(classes: list[FoundClass]) -> list[str]:
    close = [each for each in classes[:4] if each.score >= CANDIDATE_FRACTION * classes[0].score]
    return told_apart({each.name: each.title for each in close})


def answer_context(collection: Collection, result: SearchResult) -> dict[str, Any]:
    """For search/answer.html, which also shows results that are not kept."""
    images = found_images(collection, result)
    outlined = {region.class_id: region.title for region in result.regions if region.class_id}
    return {
        "collection": collection,
        "result": result,
        "images": images,
        "best_class": next((c for c in result.classes if c.id == result.match_class_id), None),
        "best_image": next((i for i in images if i.class_id == result.match_class_id), None),
        "outlined": outlined,
        "others": [title for pk, title in outlined.items() if pk != result.match_class_id],
        "candidates": result.candidate_titles or _candidates(result.classes),
        "has_known_code": any(code.known for code in result.barcodes),
        "as_published": not result.calibrated,
    }


def _neighbours_in_batch(query: Query) -> dict[str, UUID | None]:
    ids = Query.objects.filter(batch=query.batch_id).order_by("created_at").values_list("pk", flat=True)
    before, after = ids.filter(created_at__lt=query.created_at), ids.filter(created_at__gt=query.created_at)
    return {"previous": before.last(), "next": after.first()}


def result_context(query: Query, layer: str = "") -> dict[str, Any]:
    [(_, result)] = with_results(query.collection, [query])
    options, layers = query.options, _layers(result)
    layer = layer or ("labels" if options.get("pyramid_levels") else "outlines")
    initial = {
        **options,
        "layer": layer if layer in layers else "outlines",
        "area": query.area,
    }
    return {
        **answer_context(query.collection, result),
        "tab": "search",
        "query": query,
        "overlay": overlay_of(result),
        "layers": layers,
        "in_batch": query.batch_id and _neighbours_in_batch(query),
        "form": SearchForm(initial=initial),
        # A query keeps only the options that differ from the defaults.
        "customized": bool({"scheme", "scoring", "pyramid_levels"} & options.keys()),
        "has_pyramid_vote": _has_pyramid_vote(query.collection),
    }
