"""Files to import, in memory or on disk."""

import io
import zipfile
from functools import cache, partial

from recognition.sources.archives import UTF8_FLAG, OpenZips
from recognition.sources.files import SourceFile, clean_path
from recognition.sources.options import ImportOptions
from recognition.sources.planning import make_plan
from tests.pictures import encoded, textured


@cache
def photo(seed):
    """A JPEG of 100 × 50 pixels."""
    return encoded(textured(seed, (100, 50)))


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def plan_of(paths, contents=None, **options):
    everything = dict.fromkeys(paths.split() if isinstance(paths, str) else paths, b"pixels") | (
        contents or {}
    )
    files = [
        SourceFile(clean_path(path), len(content), partial(io.BytesIO, as_bytes(content)))
        for path, content in everything.items()
    ]
    with OpenZips() as zips:
        return make_plan(files, ImportOptions(**options), zips)


def boxes(entry, size=(100, 50)):
    """Each box's class, and its corners in whole pixels."""
    placed = [(box.label, box.shares(size)) for box in entry.boxes]
    return [
        (label, *(round(share * side) for share, side in zip(at, size * 2, strict=True)))
        for label, at in placed
    ]


def labels(plan):
    return {entry.file.path: entry.label for entry in plan.entries}


def remarks(plan, outcome):
    return {remark.path: remark.reason for remark in plan.remarks if remark.outcome == outcome}


def zipped(contents, encoding=None):
    """With an `encoding`, names are written in it and not marked as Unicode."""

    class Member(zipfile.ZipInfo):
        def _encodeFilenameFlags(self):
            return self.filename.encode(encoding), self.flag_bits & ~UTF8_FLAG

    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in contents.items():
            archive.writestr(Member(name) if encoding else name, content)
    return stream.getvalue()


def write(folder, contents):
    for path, content in contents.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(as_bytes(content))
    return folder
