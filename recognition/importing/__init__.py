"""How files get into a collection: uploads, and folders or zips on the server."""

from recognition.importing.folders import index_in_place, scanned_folders
from recognition.importing.results import conflicts, resolve_conflict, summary, with_current_labels
from recognition.importing.uploads import (
    Announced,
    Piece,
    answer,
    discard,
    finish_upload,
    missing_files,
    receive,
    start_upload,
    upload_at_once,
    wait_for_job,
)
from recognition.sources.options import LAYOUTS, ImportOptions, ImportRefused

__all__ = [
    "LAYOUTS",
    "Announced",
    "ImportOptions",
    "ImportRefused",
    "Piece",
    "answer",
    "conflicts",
    "discard",
    "finish_upload",
    "index_in_place",
    "missing_files",
    "receive",
    "resolve_conflict",
    "scanned_folders",
    "start_upload",
    "summary",
    "upload_at_once",
    "wait_for_job",
    "with_current_labels",
]
