import io
import random
import struct
import zipfile
import zlib
from concurrent.futures import ThreadPoolExecutor

import inflate64
import pytest

from recognition.sources import archives
from recognition.sources.files import SourceFile, local_file
from recognition.sources.options import Ambiguous, ImportRefused
from tests.files import labels, plan_of, remarks, zipped


def classes(data, **options):
    return set(labels(plan_of("", {"set.zip": data}, **options)).values())


@pytest.mark.parametrize("encoding", [None, "utf-8"])
def test_unicode_names_need_no_question(encoding):
    assert classes(zipped({"café/a.jpg": "x", "猫/a.jpg": "x"}, encoding)) == {"café", "猫"}


@pytest.mark.parametrize(
    "name, encoding", [("Crème brûlée", "cp850"), ("Чашка", "cp866"), ("表ソファ", "cp932"), ("杯子", "gbk")]
)
def test_regional_names_are_asked_about_and_the_answer_is_used(name, encoding):
    data = zipped({f"{name}/a.jpg": "x", "tea/a.jpg": "x"}, encoding)
    with pytest.raises(Ambiguous) as raised:
        classes(data)
    assert (encoding, name) in [
        (choice.value, choice.example) for choice in raised.value.question.choices[:3]
    ]
    assert classes(data, zip_encoding=encoding) == {name, "tea"}


def test_names_cannot_climb():
    plan = plan_of("", {"set.zip": zipped({"../../mug/a.jpg": "x", "/cup/a.jpg": "x"})})
    assert set(labels(plan)) == {"mug/a.jpg", "cup/a.jpg"}


def test_a_zip_for_each_class():
    plan = plan_of("", {"cat.zip": zipped({"a.jpg": "x"}), "dog.zip": zipped({"dog/a.jpg": "x"})})
    assert set(labels(plan).values()) == {"cat", "dog"}


def test_a_damaged_zip_stops_nothing_beside_it():
    plan = plan_of("mug/a.jpg", {"old.zip": zipped({"a.jpg": "x"})[:-10]})
    assert len(plan.entries) == 1
    assert "damaged" in remarks(plan, "failed")["old.zip"]


def test_too_many_entries(monkeypatch):
    monkeypatch.setattr(archives, "MAX_FILES", 2)
    with pytest.raises(ImportRefused, match="limit of 2 files"):
        classes(zipped({f"{number}.jpg": "x" for number in range(3)}))


def test_a_small_zip_that_claims_gigabytes():
    data = bytearray(zipped({"a.jpg": "x", "b.jpg": "x"}))
    for position in (data.index(b"PK\1\2"), data.rindex(b"PK\1\2")):
        struct.pack_into("<L", data, position + 24, 3 * 1024**3)
    with pytest.raises(ImportRefused, match="unpacks to 6 GB"):
        classes(bytes(data))


def test_threads_that_share_a_zip_each_read_their_own_entry(tmp_path):
    """Python 3.12.1 skipped an entry's extra field from wherever another thread had left the file."""
    contents = {f"{number:03}.jpg": bytes([number % 256]) * 9000 for number in range(600)}
    with zipfile.ZipFile(tmp_path / "set.zip", "w") as archive:
        for name, content in contents.items():
            member = zipfile.ZipInfo(name)
            member.extra = struct.pack("<HHBL", 0x5455, 5, 1, 0)
            archive.writestr(member, content)
    with archives.OpenZips() as zips, ThreadPoolExecutor(8) as pool:
        files = archives.list_zip(local_file(tmp_path / "set.zip", "set.zip"), "", zips)
        assert list(pool.map(lambda file: file.read(), files)) == list(contents.values())


def test_deflate64_as_windows_explorer_writes_it():
    content = random.Random(0).randbytes(40_000) * 3  # it repeats from further back than Deflate can reach
    deflater = inflate64.Deflater()
    packed = deflater.deflate(content) + deflater.flush()
    data = bytearray(zipped({"a.jpg": packed}))
    for start in (8, data.rindex(b"PK\1\2") + 10):
        struct.pack_into("<H4xL", data, start, 9, zlib.crc32(content))
        struct.pack_into("<L", data, start + 14, len(content))

    def read():
        with archives.OpenZips() as zips:
            return archives.list_zip(SourceFile("set.zip", len(data), lambda: io.BytesIO(data)), "", zips)[
                0
            ].read()

    assert read() == content
    for position in (40, 5000):
        data[position] ^= 0xFF
        with pytest.raises(OSError, match="damaged"):
            read()
