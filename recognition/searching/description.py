"""The result as JSON, for batch search."""

from typing import Any

from recognition.models import Collection
from recognition.searching import results
from recognition.searching.area import Crop
from recognition.vision import Answer


def describe(collection: Collection, answer: Answer, crop: Crop) -> dict[str, Any]:
    return results.describe(collection, results.Recognized(answer, crop, 0, 0)).as_json()
