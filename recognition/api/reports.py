from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django.http import FileResponse, Http404, JsonResponse
from ninja import Field, Router, Schema, Status

from recognition import access
from recognition.api.base import Input, Share, download, gives, paged
from recognition.api.edits import ChangeOut, editable
from recognition.api.jobs import JobOut
from recognition.api.training import get_editable_version
from recognition.curation import dismissing
from recognition.models import ImageClass, Role
from recognition.models.curation import Change
from recognition.models.reports import Report, Source, Study
from recognition.reports import export, runs
from recognition.web import Request

router = Router(tags=["Accuracy"])


class ReportOut(Schema):
    id: int
    version_id: int
    source: Source
    queries: int
    top1: float | None
    created_at: datetime


class StudyOut(Schema):
    id: int
    kind: Study.Kind
    created_at: datetime


class NewStudy(Input):
    kind: Study.Kind


class Threshold(Input):
    threshold: Share | None = Field(
        description="The confidence that a match needs. Null: the default.", examples=[0.5]
    )


@router.get("/collections/{int:collection_id}/reports", response=list[ReportOut])
@paged
def list_reports(request: Request, collection_id: int) -> QuerySet[Report]:
    return editable(request, collection_id).reports.defer("findings")


@router.post("/versions/{int:version_id}/reports", response={202: JobOut})
def start_report(request: Request, version_id: int, held_out: bool = False) -> Status:
    """Measures thoroughly. With `held_out`, it cross-validates even if there is a test set."""
    return Status(202, runs.start(get_editable_version(request, version_id), request.user, held_out))


@router.post("/images/{int:image_id}/keep-label", response=ChangeOut)
def keep_label(request: Request, image_id: int) -> Change:
    """Reports stop doubting this image's label."""
    return dismissing.keep_label(access.get_image(request.user, image_id, Role.EDITOR), user=request.user)


@router.post("/classes/{int:class_id}/different/{int:other_id}", response=ChangeOut)
def mark_classes_different(request: Request, class_id: int, other_id: int) -> Change:
    """Reports stop listing these two classes as easily confused."""
    first, second = (access.get(request.user, ImageClass.objects.all(), pk) for pk in (class_id, other_id))
    return dismissing.mark_different(first, second, request.user)


@router.get("/reports/{int:report_id}", response=dict[str, Any])
def get_report(request: Request, report_id: int) -> JsonResponse:
    """The same JSON as the `evaluate` command's."""
    return JsonResponse(export.as_json(access.get(request.user, Report.objects.all(), report_id)))


@router.get(
    "/reports/{int:report_id}/tables/{slug:table}",
    description=f"As CSV. The tables are {', '.join(export.TABLES)}.",
    openapi_extra=gives("text/csv"),
)
def download_report_table(request: Request, report_id: int, table: str) -> FileResponse:
    report = access.get(request.user, Report.objects.all(), report_id)
    if table not in export.TABLES:
        raise Http404
    return download(export.as_csv(export.table(report, table)), f"report-{report_id}-{table}.csv", "text/csv")


@router.get("/collections/{int:collection_id}/threshold", response=Threshold)
def get_threshold(request: Request, collection_id: int) -> dict[str, float | None]:
    return {"threshold": editable(request, collection_id).threshold}


@router.put("/collections/{int:collection_id}/threshold", response=Threshold)
def set_threshold(request: Request, collection_id: int, payload: Threshold) -> Threshold:
    runs.set_threshold(editable(request, collection_id), payload.threshold)
    return payload


@router.post("/collections/{int:collection_id}/studies", response={202: JobOut})
def start_study(request: Request, collection_id: int, payload: NewStudy) -> Status:
    """Runs one of the papers' experiments on the collection."""
    return Status(202, runs.start_study(editable(request, collection_id), payload.kind, request.user))


@router.get("/collections/{int:collection_id}/studies", response=list[StudyOut])
@paged
def list_studies(request: Request, collection_id: int) -> QuerySet[Study]:
    return editable(request, collection_id).studies.defer("figures")


@router.get("/studies/{int:study_id}", response=dict[str, Any])
def get_study(request: Request, study_id: int) -> JsonResponse:
    study = access.get(request.user, Study.objects.all(), study_id)
    return JsonResponse(export.study_json(study))
