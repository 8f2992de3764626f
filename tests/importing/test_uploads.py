import io
from datetime import timedelta

import pytest

from recognition import importing
from recognition.importing import Announced, ImportRefused, Piece, staging, uploads
from recognition.jobs.inline import run_to_end
from recognition.models import Import
from tests.files import as_bytes, photo, zipped


@pytest.fixture
def start(collection, owner):
    def announce(contents):
        files = [Announced(path=path, size=len(as_bytes(data))) for path, data in contents.items()]
        return importing.start_upload(collection, owner, files)

    return announce


def send_rest(upload, contents):
    data = [as_bytes(each) for each in contents.values()]
    missing = importing.missing_files(upload)
    importing.receive(upload, [Piece(index, at, io.BytesIO(data[index][at:])) for index, at in missing])
    importing.finish_upload(upload)
    return worked(upload)


def worked(upload):
    run_to_end(upload.job)
    return Import.objects.get(pk=upload.pk)


def test_an_upload_goes_on_where_it_stopped_and_then_trains(start, collection):
    contents = {"mug/a.jpg": photo(0), ".DS_Store": "x", "cup/b.jpg": photo(1), "cup/c.jpg": photo(2)}
    importing.receive(
        start(contents), [Piece(0, 0, io.BytesIO(photo(0))), Piece(2, 0, io.BytesIO(photo(1)[:99]))]
    )
    upload = start(contents)
    assert importing.missing_files(upload) == [(2, 99), (3, 0)]
    with pytest.raises(ImportRefused, match="lacks 2 files"):
        importing.finish_upload(upload)
    upload = send_rest(upload, contents)
    assert (upload.state, importing.summary(upload)) == ("done", {"added": 3, "skipped": 1})
    assert collection.jobs.filter(kind="train").count() == 1
    assert staging.staged_ids() == set()
    assert start(contents).pk != upload.pk


def test_chunks_may_repeat_overlap_and_come_in_any_order(start):
    data = zipped({"mug/a.jpg": photo(0), "cup/b.jpg": photo(1)})
    upload = start({"set.zip": data})
    for begin, end in [(1500, len(data)), (0, 700), (0, 700), (500, 1600)]:
        importing.receive(upload, [Piece(0, begin, io.BytesIO(data[begin:end]))])
    importing.finish_upload(upload)
    assert importing.summary(worked(upload)) == {"added": 2}


@pytest.mark.parametrize("index, offset, size", [(1, 0, 1), (0, -1, 1), (0, 0, 4), (0, 2, 2)])
def test_nothing_unannounced_is_taken(start, index, offset, size):
    with pytest.raises(ImportRefused):
        importing.receive(start({"a.jpg": "abc"}), [Piece(index, offset, io.BytesIO(bytes(size)))])


def test_a_join_is_previewed_before_anything_is_added(start, collection):
    contents = {"shop/01.jpg": photo(0), "shop/01_2.jpg": photo(1), "shop/list.csv": "SKU,Name\n01,Mug"}
    upload = send_rest(start(contents), contents)
    assert (upload.state, collection.images.count()) == ("asking", 0)
    assert upload.question["preview"]["rows"][0] == ["01.jpg", "01", "Mug"]
    with pytest.raises(ImportRefused):
        importing.answer(upload, "Colour")
    importing.answer(upload, "SKU")
    assert worked(upload).state == "done"
    assert collection.classes.get().images.count() == 2


def test_an_upload_with_no_images_says_so(start):
    upload = send_rest(start({"film.mov": "x"}), {})
    assert upload.state == "failed"
    assert "no images" in upload.error


def test_only_abandoned_uploads_are_tidied_away(start):
    old, new = start({"a.jpg": "abc"}), start({"b.jpg": "abc"})
    for upload in (old, new):
        importing.receive(upload, [Piece(0, 0, io.BytesIO(b"a"))])
    Import.objects.filter(pk=old.pk).update(active_at=old.active_at - timedelta(days=8))
    uploads.tidy()
    assert staging.staged_ids() == {new.pk}
