from collections.abc import Sequence
from typing import Any, Self

from ninja import Field, Query, Router, Schema
from pydantic import model_validator

from recognition.api.base import Id, Input, Name, Share, paged
from recognition.api.edits import ChangeOut, editable
from recognition.labelling import deciding, suggestions, typed_names
from recognition.labelling.suggestions import BATCH_SIZE, Batch, Suggestion
from recognition.models.curation import Change
from recognition.web import Request

router = Router(tags=["Labelling"], by_alias=True)
BASE = "/collections/{int:collection_id}/labelling"
MOST_USEFUL = 100


class ChoiceOut(Schema):
    id: int
    name: str
    title: str | None


class SuggestionOut(Schema):
    image_id: int
    choices: list[ChoiceOut] = Field(description="The likeliest classes, best first.")
    confidence: float = Field(description="An estimate of how often such a first choice is right.")


class BatchOut(Schema):
    image_class: ChoiceOut | None = Field(serialization_alias="class", description="Null for a cluster.")
    size: int
    confidence: float = Field(description="The mean of `images`.")
    images: list[SuggestionOut] = Field(description=f"The first {BATCH_SIZE} of `size`.")


class LabellingOut(Schema):
    unlabelled: int
    considered: int = Field(description="Of the unlabelled. The others follow as these get labels.")
    sure: int = Field(description="How many the model would label by default.")
    unconfirmed: int = Field(description="Labels that the model gave, and nobody has confirmed.")
    reads_names: bool = Field(description="Whether it can sort by typed names.")


class Skipping(Schema):
    skip: list[Id] = Field([], description="Images to leave out.")


class LabelIn(Input):
    image_id: Id
    class_id: Id | None = None
    name: Name | None = Field(
        None, alias="class", description="In place of `class_id`. It is made if need be."
    )

    @model_validator(mode="after")
    def _has_one_class(self) -> Self:
        if (self.class_id is None) == (self.name is None):
            raise ValueError("Give either class or class_id.")
        return self


class RejectionIn(Input):
    image_id: Id
    class_id: Id = Field(description="It is not suggested for this image again.")


class Decisions(Input):
    labels: list[LabelIn] = Field([], max_length=deciding.MAX_DECISIONS)
    rejections: list[RejectionIn] = Field([], max_length=deciding.MAX_DECISIONS)


class TypedNames(Input):
    names: list[Name] = Field(min_length=1, max_length=typed_names.MAX_AT_ONCE)


class ModelLabelling(Input):
    min_confidence: Share | None = Field(None, description="By default 0.95, which pages call sure.")


@router.get(BASE, response=LabellingOut)
def get_labelling(request: Request, collection_id: int) -> dict[str, Any]:
    """Suggestions need a trained model, which needs no labels."""
    collection = editable(request, collection_id)
    round_, counts = suggestions.current(collection), suggestions.counts(collection)
    return {
        "unlabelled": counts.unlabelled,
        "considered": len(round_.by_row),
        "sure": len(round_.sure),
        "unconfirmed": counts.unconfirmed,
        "reads_names": typed_names.can_read(collection),
    }


@router.get(f"{BASE}/suggestions", response=list[SuggestionOut])
@paged
def list_suggestions(request: Request, collection_id: int) -> Sequence[Suggestion]:
    """One for each unlabelled image, surest first."""
    return suggestions.current(editable(request, collection_id)).surest_first


@router.get(f"{BASE}/by-class", response=list[BatchOut])
@paged
def list_suggestions_by_class(request: Request, collection_id: int) -> Sequence[Batch]:
    """The unlabelled images under their suggested classes, surest first."""
    return suggestions.current(editable(request, collection_id)).batches


@router.get(f"{BASE}/most-useful", response=list[SuggestionOut])
@paged
def list_most_useful(request: Request, collection_id: int, params: Query[Skipping]) -> Sequence[Suggestion]:
    """The 100 images whose labels would teach it most, in that order."""
    return suggestions.current(editable(request, collection_id)).most_useful(MOST_USEFUL, set(params.skip))


@router.get(f"{BASE}/clusters", response=list[BatchOut])
@paged
def list_clusters(request: Request, collection_id: int) -> Sequence[Batch]:
    """Like images that no class is likely for, clearest cluster first. To name one, label its images."""
    return suggestions.current(editable(request, collection_id)).clusters


@router.post(f"{BASE}/decisions", response=ChangeOut)
def decide_labels(request: Request, collection_id: int, payload: Decisions) -> Change:
    """Labels images, and confirms or corrects the model's labels. A person's label is left alone."""
    labels = {each.image_id: each.class_id or each.name or "" for each in payload.labels}
    rejections = [(each.image_id, each.class_id) for each in payload.rejections]
    return deciding.decide(editable(request, collection_id), labels, rejections, request.user)


@router.post(f"{BASE}/names", response=ChangeOut)
def sort_by_names(request: Request, collection_id: int, payload: TypedNames) -> Change:
    """Makes these classes, and suggests them by their words. It needs SigLIP 2."""
    return typed_names.add(editable(request, collection_id), payload.names, request.user)


@router.get(f"{BASE}/unconfirmed", response=list[BatchOut])
@paged
def list_unconfirmed(request: Request, collection_id: int) -> Sequence[Batch]:
    """The model's labels by class, least sure first."""
    collection = editable(request, collection_id)
    return suggestions.unconfirmed_batches(collection, suggestions.current(collection))


@router.post(f"{BASE}/unconfirmed", response=ChangeOut)
def let_model_label(request: Request, collection_id: int, payload: ModelLabelling) -> Change:
    """Gives images their suggestions. Searches use these labels, and accuracy is never measured with them."""
    return deciding.let_model_label(editable(request, collection_id), payload.min_confidence, request.user)


@router.delete(f"{BASE}/unconfirmed", response=ChangeOut)
def withdraw_model_labels(request: Request, collection_id: int) -> Change:
    return deciding.withdraw(editable(request, collection_id), request.user)
