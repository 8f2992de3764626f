"""Files that spell a class's name with other capitals or spaces join that class."""

from dataclasses import replace

from recognition.curation import naming
from recognition.models import Collection
from recognition.sources.plan import Plan

NOTED = 5


def adopt_spellings(collection: Collection, plan: Plan) -> None:
    names = {name for entry in plan.entries for name in (entry.label, *entry.given)}
    respelt = naming.spellings(collection, names | {each.name for each in plan.classes})
    if not respelt:
        return
    for entry in plan.entries:
        entry.label = respelt.get(entry.label, entry.label)
        entry.boxes = [replace(box, label=respelt.get(box.label, box.label)) for box in entry.boxes]
    plan.classes = [replace(each, name=respelt.get(each.name, each.name)) for each in plan.classes]
    taken = "; ".join(f"“{name}” as “{respelt[name]}”" for name in sorted(respelt)[:NOTED])
    plan.notes.append(f"Took names that differ only in case or spacing for the collection's own: {taken}.")
