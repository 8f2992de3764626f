"""The choices that an admin has over the classifier."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

Method = Literal["ridge", "naive_bayes", "linear_svm", "chi2_svm"]
Multiclass = Literal["one_vs_all", "one_vs_one"]
Encoding = Literal["fisher", "llc", "pyramid", "counts"]

METHODS: dict[Method, str] = {
    "ridge": "Kernel ridge",
    "naive_bayes": "Naive Bayes",
    "linear_svm": "Linear SVM",
    "chi2_svm": "χ² SVM",
}
MULTICLASS: dict[Multiclass, str] = {"one_vs_all": "One against all", "one_vs_one": "One against one"}
ENCODINGS: dict[Encoding, str] = {
    "fisher": "Fisher vector with spatial layout",
    "llc": "LLC with a spatial pyramid",
    "pyramid": "Word counts in a spatial pyramid",
    "counts": "Word counts of keypoints, as published",
}


class ClassifierSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    classifier: Method = Field(
        default="ridge",
        title="Classifier",
        description="Kernel ridge is the most accurate. Naive Bayes and the SVMs are the published ones.",
    )
    multiclass: Multiclass = Field(
        default="one_vs_all",
        title="Multiclass scheme",
        description="Whether there is one SVM for each class, or one for each pair of classes.",
    )
    encoding: Encoding = Field(
        default="fisher",
        title="Encoding",
        description="How a picture is described. Naive Bayes and the χ² SVM use counts, not Fisher vectors.",
    )
    words: int = Field(
        default=500,
        ge=16,
        le=4096,
        title="Visual words",
        description="The size of the vocabulary for word counts and LLC.",
    )
