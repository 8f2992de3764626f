"""The settings that a collection is trained with: the defaults, the site's switches, then its own choices."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from django.conf import settings as site
from pydantic import BaseModel, ValidationError

from recognition import networks
from recognition.errors import UserError
from recognition.models import Collection
from recognition.vision import (
    ENCODINGS,
    METHODS,
    MULTICLASS,
    SCORINGS,
    SWITCHES,
    WEIGHTS,
    TrainingSettings,
    descriptors,
)

Choices = dict[str, Any]
"""The settings that differ from the defaults, so that a collection gains from better defaults later."""


def offered_descriptors() -> dict[str, str]:
    """The titles, by name, of those that are turned on. A network may be chosen before it has arrived."""
    off = WEIGHTS.keys() - networks.wanted() | (set() if site.USE_SURF else {"surf"})
    return {name: each.title for name, each in descriptors().items() if name not in off}


def networks_chosen(choices: Choices) -> frozenset[str]:
    """Those that a collection is to have, whether or not this site has them."""
    return frozenset(WEIGHTS.keys() & set(choices.get("descriptors", WEIGHTS)))


def settings_for(collection: Collection) -> TrainingSettings:
    return settings_from(collection.training_settings)


def settings_from(choices: Choices) -> TrainingSettings:
    """What a run would use now. Absent networks are left out, unless the site requires them."""
    absent = networks.unavailable()
    chosen = _validated(defaults() | choices)
    if not site.USE_SURF:
        chosen = _with([name for name in chosen.descriptors if name != "surf"], chosen)
    # If nothing but absent networks was chosen, the usual descriptors stand in.
    usual = [name for name in TrainingSettings().descriptors if name in offered_descriptors()]
    return _with([name for name in chosen.descriptors if name not in absent] or usual, chosen)


def defaults() -> Choices:
    """With every network, so that what people choose does not depend on which have arrived."""
    plain = TrainingSettings()
    return _with([*plain.descriptors, *networks_chosen({})], plain).model_dump(mode="json")


def choices_in(settings: TrainingSettings, earlier: Choices) -> Choices:
    """`settings` are chosen from those offered. Networks that are not offered stay as they were `earlier`."""
    kept = networks_chosen(earlier) - networks.wanted()
    usual = defaults()
    usual["descriptors"] = [name for name in usual["descriptors"] if name != "surf" or site.USE_SURF]
    return _differences(_with([*settings.descriptors, *kept], settings).model_dump(mode="json"), usual)


def _with(names: list[str], settings: TrainingSettings) -> TrainingSettings:
    return _validated({**dict(settings), "descriptors": names})


def _validated(values: Choices) -> TrainingSettings:
    try:
        return TrainingSettings.model_validate(values)
    except ValidationError as error:
        problems = "; ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
        raise UserError(f"The training settings are not valid. {problems}") from error


def _differences(values: Choices, usual: Choices) -> Choices:
    return {
        name: _differences(value, usual[name]) if isinstance(value, dict) else value
        for name, value in values.items()
        if value != usual[name]
    }


@dataclass(frozen=True)
class Setting:
    """`path` leads to it in a dumped `TrainingSettings`, and `schema` is its JSON schema."""

    path: tuple[str, ...]
    schema: dict[str, Any]

    @property
    def name(self) -> str:
        return self.path[-1]

    @property
    def title(self) -> str:
        return self.schema["title"]

    def value_in(self, settings: dict[str, Any]) -> Any:
        """None if a version was trained before this setting existed."""
        *sections, name = self.path
        for section in sections:
            settings = settings.get(section, {})
        return settings.get(name)

    def put(self, value: Any, settings: dict[str, Any]) -> None:
        *sections, name = self.path
        for section in sections:
            settings = settings.setdefault(section, {})
        settings[name] = value

    def text_in(self, settings: dict[str, Any]) -> str:
        value = self.value_in(settings)
        return ", ".join(map(label, value)) if isinstance(value, list) else label(value)


def label(value: object) -> str:
    if isinstance(value, bool):
        return "Yes" if value else "No"
    titles: dict[Any, str] = {name: each.title for name, each in descriptors().items()}
    for options in (SCORINGS, METHODS, MULTICLASS, ENCODINGS, SWITCHES):
        titles.update(options)
    return "–" if value is None else titles.get(value, str(value))


@cache
def every_setting(model: type[BaseModel] = TrainingSettings, path: tuple[str, ...] = ()) -> list[Setting]:
    schemas, found = model.model_json_schema()["properties"], []
    for name, field in model.model_fields.items():
        if isinstance(field.default, BaseModel):
            found += every_setting(type(field.default), (*path, name))
        else:
            found.append(Setting((*path, name), schemas[name]))
    return found


def described(settings: dict[str, Any]) -> list[tuple[str, str]]:
    """The title and value of each setting that is in `settings`."""
    present = (each for each in every_setting() if each.value_in(settings) is not None)
    return [(each.title, each.text_in(settings)) for each in present]
