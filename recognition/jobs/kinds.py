"""Every kind of job, with the types of its arguments and its result. Both are stored as JSON on the `Job`."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from recognition.models import Job
from recognition.models.reports import Study
from recognition.sources.options import ImportQuestion


class Queue(StrEnum):
    """Each has its own workers, so that a long training never holds up an import."""

    IMPORTS = "imports"
    TRAINING = "training"
    REPORTS = "reports"


class Payload(BaseModel):
    """Used as it is by a job that has no arguments or no result."""

    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    def as_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_none=True)


@dataclass(frozen=True)
class JobKind[A: Payload, R: Payload]:
    """`run` and `plan` are dotted paths, so that a command loads only the code of the job that it runs.

    `run` does one step, and must be safe to repeat. `plan` gives rounds of steps when the job starts.
    With no `plan`, the job is a single step.
    """

    name: str
    title: str
    queue: Queue
    arguments: type[A]
    result: type[R]
    run: str
    plan: str = ""

    def arguments_of(self, job: Job) -> A:
        return self.arguments.model_validate(job.arguments)

    def result_of(self, job: Job) -> R:
        return self.result.model_validate(job.result)


class ImportArguments(Payload):
    import_id: int = Field(validation_alias="import", serialization_alias="import")


class ImportResult(Payload):
    doubts: list[ImportQuestion] = []


class ExportResult(Payload):
    images: int
    size: int


class CopyScanArguments(Payload):
    covers: str


class TrainingArguments(Payload):
    automatic: bool = False
    choices: dict[str, Any] | None = None
    """They become the collection's own settings only when the new version becomes active."""
    gains: list[str] | None = None
    """The networks and model format that an upgrade adds."""


class TrainingResult(Payload):
    """Planning fills in the first four fields, and later steps the others."""

    folder: str = ""
    images: int = 0
    choices: dict[str, Any] = {}
    settings: dict[str, Any] = {}
    left_out: dict[int, str] = {}
    """A message for each image that could not be read, by its id."""
    version: int | None = None
    """The new version's number."""
    activated: bool | None = None


class VersionArguments(Payload):
    version: int
    """A primary key."""


class ReportArguments(VersionArguments):
    thorough: bool = True
    again: bool = False
    """Makes a short report even if the version has one, or is no longer in use."""
    held_out: bool = False
    folder: str = ""


class ReportResult(Payload):
    report: int


class StudyArguments(ReportArguments):
    kind: Study.Kind


class StudyResult(Payload):
    study: int


# fmt: off
IMPORT = JobKind("import_files", "Import", Queue.IMPORTS, ImportArguments, ImportResult,
                 "recognition.importing.job.run")
EXPORT = JobKind("export", "Export", Queue.IMPORTS, Payload, ExportResult,
                 "recognition.importing.export.run")
BATCH_SEARCH = JobKind("batch_search", "Batch search", Queue.IMPORTS, ImportArguments, Payload,
                       "recognition.batch_search.run")
FIND_COPIES = JobKind("find_copies", "Finding duplicates", Queue.IMPORTS, CopyScanArguments, Payload,
                      "recognition.curation.duplicates.run")
INDEX = JobKind("index", "Indexing", Queue.IMPORTS, Payload, Payload,
                "recognition.curation.reindexing.run")
TRAIN = JobKind("train", "Training", Queue.TRAINING, TrainingArguments, TrainingResult,
                "recognition.training.steps.run", plan="recognition.training.steps.plan")
# With the imports, so that a rollback does not wait for a long training.
SWITCH = JobKind("switch", "Switching version", Queue.IMPORTS, VersionArguments, Payload,
                 "recognition.training.switching.run")
REPORT = JobKind("report", "Accuracy report", Queue.REPORTS, ReportArguments, ReportResult,
                 "recognition.reports.job.run")
STUDY = JobKind("study", "Comparing methods", Queue.REPORTS, StudyArguments, StudyResult,
                "recognition.reports.studies.run")
# fmt: on

ALL: list[JobKind] = [IMPORT, EXPORT, BATCH_SEARCH, FIND_COPIES, INDEX, TRAIN, SWITCH, REPORT, STUDY]
BY_NAME = {kind.name: kind for kind in ALL}
