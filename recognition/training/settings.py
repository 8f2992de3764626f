"""The settings that a collection is trained with: the defaults, the site's switches, then its own choices."""

from importlib.util import find_spec
from typing import Any

from django.conf import settings as site
from pydantic import ValidationError

from recognition.models import Collection
from recognition.training.errors import VersionError
from recognition.vision.features.registry import descriptors
from recognition.vision.settings import TrainingSettings

Choices = dict[str, Any]
"""The settings that differ from the defaults, so that a collection gains from better defaults later."""


def offered_descriptors() -> dict[str, str]:
    """The titles, by name, of those that this site can use."""
    usable = {"surf": site.USE_SURF, "learned": all(map(find_spec, ("torch", "transformers")))}
    return {name: each.title for name, each in descriptors().items() if usable.get(name, True)}


def settings_for(collection: Collection) -> TrainingSettings:
    return settings_from(collection.training_settings)


def settings_from(choices: Choices) -> TrainingSettings:
    defaults = TrainingSettings().model_dump()
    if site.USE_LEARNED:
        defaults["descriptors"] = (*defaults["descriptors"], "learned")
    try:
        chosen = TrainingSettings.model_validate(defaults | choices)
        chosen = chosen if site.USE_SURF else chosen.without("surf")
    except ValidationError as error:
        problems = "; ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
        raise VersionError(f"The training settings are not valid. {problems}") from error
    if absent := set(chosen.descriptors).difference(offered_descriptors()):
        raise VersionError(f"The descriptor “{min(absent)}” is not installed on this site.")
    return chosen


def choices_in(settings: TrainingSettings) -> Choices:
    return _differences(settings.model_dump(mode="json"), settings_from({}).model_dump(mode="json"))


def _differences(values: Choices, defaults: Choices) -> Choices:
    return {
        name: _differences(value, defaults[name]) if isinstance(value, dict) else value
        for name, value in values.items()
        if value != defaults[name]
    }
