from datetime import datetime

from django.db.models import QuerySet
from django.http import FileResponse
from ninja import Field, Router, Schema, Status

from recognition import access
from recognition.api.base import Id, download, gives, paged
from recognition.api.edits import editable
from recognition.importing import export
from recognition.jobs import control
from recognition.models import Job, Role
from recognition.models.jobs import State
from recognition.web import Request

router = Router(tags=["Jobs and export"])


class JobOut(Schema):
    id: int
    collection_id: int
    kind: str
    state: State
    stage: str
    progress: float = Field(description="From 0 to 1.")
    error: str
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None


class JobDetail(JobOut):
    log: str


def _job(request: Request, pk: int) -> Job:
    return access.get(request.user, control.jobs_in(access.collections(request.user), request.user), pk)


@router.get("/jobs", response=list[JobOut])
@paged
def list_jobs(request: Request, collection_id: Id | None = None, state: State | None = None) -> QuerySet[Job]:
    """Those of the collections that you may edit, newest first."""
    jobs = control.jobs_in(access.collections(request.user, Role.EDITOR), request.user).defer("log", "result")
    wanted = {"collection": collection_id, "state": state}
    return jobs.filter(**{field: value for field, value in wanted.items() if value})


@router.get("/jobs/{int:job_id}", response=JobDetail)
def get_job(request: Request, job_id: int) -> Job:
    return _job(request, job_id)


@router.post("/jobs/{int:job_id}/cancel", response=JobOut)
def cancel_job(request: Request, job_id: int) -> Job:
    """A running job ends as soon as it notices."""
    control.cancel(_job(request, job_id))
    return _job(request, job_id)


@router.post("/jobs/{int:job_id}/retry", response=JobOut)
def retry_job(request: Request, job_id: int) -> Job:
    """Starts a failed or cancelled job again. Any other is left as it is."""
    control.retry(_job(request, job_id))
    return _job(request, job_id)


@router.post("/collections/{int:collection_id}/exports", response={202: JobOut})
def start_export(request: Request, collection_id: int) -> Status:
    """Writes the whole collection to a zip that imports back the same."""
    return Status(202, export.start_export(editable(request, collection_id), request.user))


@router.get("/exports/{int:job_id}", openapi_extra=gives("application/zip"))
def download_export(request: Request, job_id: int) -> FileResponse:
    """The zip of an export whose job is done."""
    job = _job(request, job_id)
    return download(export.open_export(job), export.download_name(job), "application/zip")
