"""A zip's files, read straight from it. Nothing is ever unpacked under a name that the zip chose."""

import shutil
import struct
import tempfile
import zipfile
import zlib
from contextlib import ExitStack
from copy import copy as shallow_copy
from functools import partial
from pathlib import Path
from typing import IO, Any, BinaryIO, cast

import inflate64

from recognition.sources.encodings import ZIP_ENCODINGS, ask_encoding, decode_as
from recognition.sources.files import MAX_FILES, MAX_ZIP_BYTES, SourceFile, clean_path, is_junk
from recognition.sources.options import ImportRefused
from recognition.system.outages import raise_if_outage

# Even a scan of a white page packs less tightly than this; small zips may do as they like.
MAX_RATIO, RATIO_FREE_BYTES = 200, 4 * 1024**3
MAX_DIRECTORY_BYTES = 400 * MAX_FILES
IN_MEMORY_BYTES = 32 * 1024**2
UTF8_FLAG, ENCRYPTED_FLAG, UNICODE_PATH_FIELD = 0x800, 0x1, 0x7075
# A block of this size unpacks to at most some 60 MB.
DEFLATE64, DEFLATE64_BLOCK = 9, 2048


class UnreadableZip(ImportRefused):
    pass


class OpenZips(ExitStack):
    """Keeps zips readable until it closes. Large entries are unpacked to nameless files in `scratch`."""

    def __init__(self, scratch: Path | None = None) -> None:
        super().__init__()
        self.scratch = scratch


def list_zip(file: SourceFile, encoding: str, zips: OpenZips) -> list[SourceFile]:
    try:
        stream = zips.enter_context(file.open())
        _check_directory(file, stream)
        archive = zips.enter_context(zipfile.ZipFile(stream))
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError) as error:
        raise_if_outage(error)
        raise UnreadableZip(f"{file.name} is not a zip, or is damaged or cut short.") from error
    members = archive.infolist()
    _check_unpacked_size(file, sum(member.file_size for member in members))
    files = [
        SourceFile(
            clean_path(name),
            member.file_size,
            partial(_unpack, archive, member, zips.scratch),
            fault=_fault(member),
        )
        for member, name in zip(members, _names(file, members, encoding), strict=True)
        if clean_path(name) and not name.endswith(("/", "\\"))
    ]
    return sorted(files, key=lambda each: each.path)


def _check_directory(file: SourceFile, stream: BinaryIO) -> None:
    """Reads the count from the zip's last record, since ZipFile would first load every entry."""
    end = zipfile._EndRecData(stream)  # type: ignore[attr-defined]
    if end and (end[4] > MAX_FILES or end[5] > MAX_DIRECTORY_BYTES):
        raise UnreadableZip(f"{file.name} holds more than the limit of {MAX_FILES:,} files.")


def _check_unpacked_size(file: SourceFile, size: int) -> None:
    limit = min(MAX_ZIP_BYTES, max(RATIO_FREE_BYTES, MAX_RATIO * file.size))
    if size > limit:
        raise UnreadableZip(
            f"{file.name} unpacks to {size / 1024**3:,.0f} GB. "
            f"The limit for a zip of its size is {limit / 1024**3:,.0f} GB."
        )


def _fault(member: zipfile.ZipInfo) -> str:
    if member.flag_bits & ENCRYPTED_FLAG:
        return "The zip has a password. Unpack it and import the folder."
    # The other methods are unpacked without a bound on memory, or not at all.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, DEFLATE64):
        return "The zip uses an unusual compression method. Unpack it and import the folder."
    return ""


def _unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo, scratch: Path | None) -> BinaryIO:
    """A copy that can be read in any order, as decoders need."""
    with ExitStack() as unless_whole:
        copy = unless_whole.enter_context(
            tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES, dir=str(scratch) if scratch else None)
        )
        try:
            if member.compress_type == DEFLATE64:
                _inflate64(archive, member, copy)
            else:
                with archive.open(member) as packed:
                    shutil.copyfileobj(packed, copy)
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError) as error:
            raise OSError(0, "this part of the zip is damaged") from error
        unless_whole.pop_all()
    copy.seek(0)
    return cast(BinaryIO, copy)


def _inflate64(archive: zipfile.ZipFile, member: zipfile.ZipInfo, target: IO[bytes]) -> None:
    """Windows Explorer packs this way once a zip passes 2 GB. ZipFile hands over the packed bytes."""
    as_stored: Any = shallow_copy(member)
    as_stored.compress_type, as_stored.file_size, as_stored.CRC = (
        zipfile.ZIP_STORED,
        member.compress_size,
        None,
    )
    inflater, checksum = inflate64.Inflater(), 0
    with archive.open(as_stored) as packed:
        while (block := packed.read(DEFLATE64_BLOCK)) and target.tell() <= member.file_size:
            target.write(unpacked := inflater.inflate(block))
            checksum = zlib.crc32(unpacked, checksum)
    if (target.tell(), checksum) != (member.file_size, member.CRC):
        raise zipfile.BadZipFile


def _names(file: SourceFile, members: list[zipfile.ZipInfo], encoding: str) -> list[str]:
    names = [_stated_name(member) for member in members]
    unstated = [name for name in names if isinstance(name, bytes)]
    try:
        b"\n".join(unstated).decode()
        encoding = "utf-8"  # macOS and Linux write it without saying so
    except UnicodeError:
        if not encoding:
            text = f"{file.name} does not say how its file names are encoded. Which of these reads right?"
            shown = [name for name in unstated if not is_junk(clean_path(name.decode("latin-1")))]
            raise ask_encoding("zip_encoding", text, shown or unstated, ZIP_ENCODINGS) from None
    what = f"The names in {file.name}"
    return [decode_as(name, encoding, what) if isinstance(name, bytes) else name for name in names]


def _stated_name(member: zipfile.ZipInfo) -> str | bytes:
    """The name if the zip gives it in Unicode, and otherwise its bytes."""
    if member.flag_bits & UTF8_FLAG:
        return member.orig_filename
    raw, extra = member.orig_filename.encode("cp437"), member.extra
    while len(extra) >= 4:
        kind, length = struct.unpack_from("<HH", extra)
        if kind == UNICODE_PATH_FIELD and extra[4:9] == struct.pack("<BL", 1, zlib.crc32(raw)):
            return extra[9 : 4 + length].decode(errors="replace")
        extra = extra[4 + length :]
    return raw
