"""What the page of a search's result is made from."""

from collections.abc import Iterable
from typing import Any

from recognition.forms.search import USUAL_LEVELS, SearchForm
from recognition.models import Collection, Query
from recognition.searching.renaming import with_current_classes
from recognition.views.overlay import overlay_of

# Answers kept by an earlier release name no candidates. Those with this much of the leader's score were.
RIVAL_SHARE = 0.4


def with_answers(collection: Collection, queries: Iterable[Query]) -> list[tuple[Query, dict[str, Any]]]:
    """Each query, with its answer under today's class names."""
    queries = list(queries)
    return list(
        zip(queries, with_current_classes(collection, [each.answer for each in queries]), strict=True)
    )


def found_images(collection: Collection, answer: dict[str, Any]) -> list[dict[str, Any]]:
    """The answer's images, but for those deleted since."""
    found = answer["images"]
    live = collection.images.live().filter(pk__in=[image["id"] for image in found])
    kept = set(live.values_list("pk", flat=True))
    return [image for image in found if image["id"] in kept]


def _layers(query: Query) -> list[str]:
    """Only a model that has learned kinds of things can give the two maps."""
    version = query.collection.active_version
    stages = version.summary.get("stages", []) if version else []
    offered = {
        "outlines": True,
        "heat": query.answer["heat_map"],
        "labels": any(stage["name"] == "classifier" and stage["kept"] for stage in stages),
        "plain": True,
    }
    return [layer for layer, available in offered.items() if available]


def _candidates(classes: list[dict[str, Any]]) -> list[str]:
    return [each["name"] for each in classes[:4] if each["score"] >= RIVAL_SHARE * classes[0]["score"]]


def result_context(query: Query, layer: str = "") -> dict[str, Any]:
    [answer] = with_current_classes(query.collection, [query.answer])
    options, images, layers = query.options, found_images(query.collection, answer), _layers(query)
    outlined = dict.fromkeys(region["class"] for region in answer["regions"])
    layer = layer or ("labels" if options.get("pyramid_levels") else "outlines")
    initial = {
        **options,
        "layer": layer if layer in layers else "outlines",
        "pyramid_levels": options.get("pyramid_levels") or USUAL_LEVELS,
        "area": query.area,
    }
    return {
        "collection": query.collection,
        "tab": "search",
        "query": query,
        "answer": answer,
        "images": images,
        "best_class": next((c for c in answer["classes"] if c["id"] == answer["match_class_id"]), None),
        "best_image": next((i for i in images if i["class_id"] == answer["match_class_id"]), None),
        "others": [name for name in outlined if name and name != answer["match"]],
        "candidates": answer.get("candidates") or _candidates(answer["classes"]),
        "overlay": overlay_of(answer),
        "layers": layers,
        "form": SearchForm(initial=initial),
        # A query keeps only the options that differ from the defaults.
        "customized": "scheme" in options or "scoring" in options,
        "as_published": not answer["calibrated"],
    }
