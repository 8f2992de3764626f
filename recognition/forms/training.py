from typing import Any

from django import forms
from pydantic import ValidationError

from recognition.training import settings
from recognition.training.settings import Choices, choices_in, defaults, offered_descriptors
from recognition.vision import TrainingSettings


class TrainingForm(forms.Form):
    """Its fields, their limits and their explanations are those of `TrainingSettings`."""

    chosen: Choices

    def __init__(self, data: Any, choices: Choices) -> None:
        super().__init__(data)
        self.earlier, usual = choices, defaults()
        for setting in settings.every_setting():
            field = self.fields[setting.name] = _field(setting.schema)
            field.label = setting.title
            field.help_text = setting.schema["description"]
            if setting.schema["type"] != "array":
                field.help_text += f" Default: {setting.text_in(usual)}."
            own = setting.value_in(choices)
            field.initial = setting.value_in(usual) if own is None else own
        listed, offered = self.fields["descriptors"], offered_descriptors()
        listed.initial = [name for name in listed.initial if name in offered]

    def sections(self) -> dict[str, list[forms.BoundField]]:
        """The fields by where they lie in the settings, with descriptors apart."""
        sections: dict[str, list[forms.BoundField]] = {
            name: [] for name in ("descriptors", "trees", "classifier", "capabilities")
        }
        for setting in settings.every_setting():
            sections.get(setting.path[0], sections["trees"]).append(self[setting.name])
        return sections

    def clean(self) -> None:
        if self.errors:
            return
        values: dict[str, Any] = {}
        for setting in settings.every_setting():
            setting.put(self.cleaned_data[setting.name], values)
        try:
            self.chosen = choices_in(TrainingSettings.model_validate(values), self.earlier)
        except ValidationError as error:
            raise forms.ValidationError([each["msg"] for each in error.errors()]) from error


def _field(schema: dict[str, Any]) -> forms.Field:
    if "enum" in schema:
        return forms.ChoiceField(choices=[(value, settings.label(value)) for value in schema["enum"]])
    if schema["type"] == "array":
        return forms.MultipleChoiceField(
            choices=list(offered_descriptors().items()),
            widget=forms.CheckboxSelectMultiple,
            error_messages={"required": "Choose at least one."},
        )
    if schema["type"] == "boolean":
        return forms.BooleanField(required=False)
    kind = forms.IntegerField if schema["type"] == "integer" else forms.FloatField
    return kind(min_value=schema.get("minimum"), max_value=schema.get("maximum"))
