"""A kept answer, with its classes as they are today."""

from recognition.curation import naming
from recognition.models import Collection
from recognition.searching.description import Json


def with_current_classes(collection: Collection, answers: list[Json]) -> list[Json]:
    """A class that has been deleted keeps its old name, and is marked `deleted` in the ranking."""
    classes = naming.successors(collection, (pk for answer in answers for pk in _class_ids(answer)))

    def labelled(found: Json, name_key: str, id_key: str) -> Json:
        now = classes.get(found[id_key])
        return {**found, name_key: now.name, id_key: now.pk} if now else found

    def ranked(found: Json) -> Json:
        if (now := classes.get(found["id"])) is None:
            return {**found, "deleted": True}
        return {**found, "id": now.pk, "name": now.name, "notes": now.notes, "link": now.link}

    def current(answer: Json) -> Json:
        ranking = [ranked(each) for each in answer["classes"]]
        names = {old["name"]: new["name"] for old, new in zip(answer["classes"], ranking, strict=True)}
        best_of_each = {each["id"]: each for each in reversed(ranking)}
        changed: Json = {
            "classes": [each for each in ranking if best_of_each[each["id"]] is each],
            "candidates": list(dict.fromkeys(names.get(name, name) for name in answer.get("candidates", []))),
            "images": [labelled(each, "class", "class_id") for each in answer["images"]],
            "regions": [labelled(each, "class", "class_id") for each in answer["regions"]],
        }
        if label_map := answer.get("label_map"):
            legend = [{**each, "name": labelled(each, "name", "id")["name"]} for each in label_map["classes"]]
            changed["label_map"] = {**label_map, "classes": legend}
        return labelled(answer, "match", "match_class_id") | changed

    return [current(answer) for answer in answers]


def _class_ids(answer: Json) -> set[int | None]:
    legend = (answer.get("label_map") or {}).get("classes", [])
    return {
        answer["match_class_id"],
        *(each["id"] for each in (*answer["classes"], *legend)),
        *(each["class_id"] for each in (*answer["images"], *answer["regions"])),
    }
