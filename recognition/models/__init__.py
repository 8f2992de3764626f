from recognition.models import curation, labelling, reports, sharing, teams
from recognition.models.collections import Collection, ImageClass, Membership, Role
from recognition.models.images import Box, Image
from recognition.models.imports import BatchSearch, FileOutcome, Import, ImportFile, Upload, UploadedFile
from recognition.models.jobs import Job, Step, Worker
from recognition.models.queries import Query
from recognition.models.records import FieldValue, RecordField
from recognition.models.versions import IndexSegment, ModelVersion

__all__ = [
    "BatchSearch",
    "Box",
    "Collection",
    "FieldValue",
    "FileOutcome",
    "Image",
    "ImageClass",
    "Import",
    "ImportFile",
    "IndexSegment",
    "Job",
    "Membership",
    "ModelVersion",
    "Query",
    "RecordField",
    "Role",
    "Step",
    "Upload",
    "UploadedFile",
    "Worker",
    "curation",
    "labelling",
    "reports",
    "sharing",
    "teams",
]
