"""The training settings as a flat list, in the words that people see."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from pydantic import BaseModel

from recognition.vision import (
    ENCODINGS,
    METHODS,
    MULTICLASS,
    SCORINGS,
    SWITCHES,
    TrainingSettings,
    descriptors,
)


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
