from typing import Any

from django import forms
from django.http import QueryDict

from recognition.models.results import Area, as_area
from recognition.searching.filters import AT_LEAST, AT_MOST, Criteria
from recognition.vision import SCHEMES, SCORINGS, SearchOptions

RESULTS_SHOWN, MOST_SHOWN = 12, 240
LAYERS = {"outlines": "Outlines", "heat": "Heat map", "labels": "Label map", "plain": "Photo only"}
LEVELS = [("", "From the outlines"), *((n, f"The paper’s pyramid vote, L = {n}") for n in range(1, 6))]


BOUNDS = {"min.": AT_LEAST, "max.": AT_MOST}


def criteria_in(data: QueryDict) -> Criteria:
    """From `q`, any number of `filter`, and the boxes of ranges, such as `min.Price`."""
    bounds = [
        f"{key.removeprefix(start)}{sign}{value}"
        for key, values in data.lists()
        for start, sign in BOUNDS.items()
        for value in values
        if key.startswith(start) and value.strip()
    ]
    return Criteria.of(data.get("q", ""), [*data.getlist("filter"), *bounds])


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
    top = forms.IntegerField(min_value=1, max_value=MOST_SHOWN, required=False)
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
        return SearchOptions(top=data["top"] or RESULTS_SHOWN, **chosen)

    def first_error(self) -> str:
        return str(next(iter(self.errors.values()))[0])


class PhotoForm(SearchForm):
    photo = forms.FileField(
        error_messages={"required": "Choose a photo to search with.", "empty": "That file is empty."}
    )
