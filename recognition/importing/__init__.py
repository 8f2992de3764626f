"""How files get into a collection: uploads, and folders or zips on the server."""

from recognition.importing.checking import confirm, go_back, revise, waiting_preview
from recognition.importing.folders import index_in_place, scanned_folders
from recognition.importing.preview import ImportPreview
from recognition.importing.results import (
    conflict_kinds,
    conflicts,
    resolve_conflict,
    resolve_conflicts,
    summary,
    with_current_labels,
)
from recognition.importing.undoing import undo, why_not_undoable
from recognition.importing.uploads import (
    Announced,
    Piece,
    answer,
    discard,
    finish_upload,
    missing_files,
    pause_for_preview,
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
    "ImportPreview",
    "ImportRefused",
    "Piece",
    "answer",
    "confirm",
    "conflict_kinds",
    "conflicts",
    "discard",
    "finish_upload",
    "go_back",
    "index_in_place",
    "missing_files",
    "pause_for_preview",
    "receive",
    "resolve_conflict",
    "resolve_conflicts",
    "revise",
    "scanned_folders",
    "start_upload",
    "summary",
    "undo",
    "upload_at_once",
    "wait_for_job",
    "waiting_preview",
    "why_not_undoable",
    "with_current_labels",
]
