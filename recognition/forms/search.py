from typing import Any

from django import forms

from recognition.models.results import Area, as_area
from recognition.vision import SCHEMES, SCORINGS, SearchOptions

RESULTS_SHOWN = 12
LAYERS = {"outlines": "Outlines", "heat": "Heat map", "labels": "Label map", "plain": "Photo only"}
LEVELS = [("", "From the outlines"), *((n, f"The paper’s pyramid vote, L = {n}") for n in range(1, 6))]


class SearchForm(forms.Form):
    """How to search, and which layer to show over the photo. Every field may be left out."""

    scheme = forms.ChoiceField(
        choices=SCHEMES, required=False, help_text="Which kinds of detail are compared, and in what order."
    )
    scoring = forms.ChoiceField(
        choices=[("", "The model’s default"), *SCORINGS.items()],
        required=False,
        help_text="How shared details add up to a score.",
    )
    layer = forms.ChoiceField(choices=LAYERS, required=False, widget=forms.RadioSelect)
    pyramid_levels = forms.TypedChoiceField(
        choices=LEVELS,
        coerce=int,
        required=False,
        label="Label map method",
        help_text="The bag-of-words paper classifies ever finer grids, and lets them vote on each cell.",
    )
    area = forms.JSONField(required=False, widget=forms.HiddenInput)

    def clean_area(self) -> Area | None:
        corners = self.cleaned_data["area"]
        if corners is not None and not as_area(corners):
            raise forms.ValidationError("The part to search must be a rectangle inside the picture.")
        return as_area(corners)

    def options(self) -> SearchOptions:
        data = self.cleaned_data
        names = ("scheme", "scoring", "pyramid_levels")
        chosen: dict[str, Any] = {name: data[name] for name in names if data[name]}
        return SearchOptions(top=RESULTS_SHOWN, **chosen)

    def first_error(self) -> str:
        return str(next(iter(self.errors.values()))[0])


class PhotoForm(SearchForm):
    photo = forms.FileField(
        error_messages={"required": "Choose a photo to search with.", "empty": "That file is empty."}
    )
