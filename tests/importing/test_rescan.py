import shutil

import pytest

from recognition.importing import ImportRefused, index_in_place, summary
from recognition.storage import originals, previews
from tests.files import photo
from tests.records import extra_of, fill


@pytest.fixture
def archive(take, tmp_path):
    take({"maps/a.jpg": photo(0), "maps/b.jpg": photo(1), "prints/c.jpg": photo(2)}, in_place=True)
    return tmp_path


def live(collection):
    return sorted(collection.images.live().values_list("path", flat=True))


def test_files_stay_in_place_and_previews_outlast_them(archive, collection, data_dir):
    assert not (data_dir / "files" / "originals").exists()
    shutil.rmtree(archive)
    with previews.open_preview(collection.images.first(), previews.PREVIEW) as preview:
        assert preview.read(2) == b"\xff\xd8"


def test_unchanged_files_are_not_read(archive, take, monkeypatch):
    monkeypatch.delattr(originals, "content_hash")
    assert summary(take()) == {"duplicate": 3}


def test_added_edited_moved_and_deleted(archive, take, collection):
    moved = collection.images.get(name="c.jpg")
    (archive / "prints/c.jpg").rename(archive / "prints/d.jpg")
    (archive / "maps/b.jpg").unlink()
    run = take({"maps/a.jpg": photo(3), "maps/new.jpg": photo(4)})
    assert summary(run) == {"added": 1, "updated": 2, "removed": 1}
    assert live(collection) == ["maps/a.jpg", "maps/new.jpg", "prints/d.jpg"]
    assert collection.images.get(name="d.jpg") == moved
    assert summary(take()) == {"duplicate": 3}
    take({"maps/b.jpg": photo(1)})
    assert "maps/b.jpg" in live(collection)


@pytest.mark.parametrize(
    ("edited", "boxes"), [(photo(0) + b"new metadata", 1), (photo(3), 0)], ids=["same", "other"]
)
def test_an_edited_file_keeps_what_still_applies(archive, take, collection, edited, boxes):
    collection.images.filter(name="a.jpg").update(group="survey")
    fill(collection.images.get(name="a.jpg"), {"shelf": "007"})
    former = collection.images.get(name="a.jpg")
    former.boxes.create(image_class=former.image_class, x1=0.1, y1=0.2, x2=0.5, y2=0.6)
    line = take({"maps/a.jpg": edited}).files.get(outcome="updated")
    assert (line.image.group, extra_of(line.image)) == ("survey", {"shelf": "007"})
    assert list(line.image.boxes.values_list("y2", flat=True)) == [0.6] * boxes
    assert ("boxes stay" in line.reason) == (not boxes)
    assert former.boxes.count() == 1


@pytest.mark.parametrize("leaves_mount_point", [True, False])
def test_an_unmounted_share_deletes_nothing(archive, take, collection, leaves_mount_point):
    shutil.rmtree(archive)
    if leaves_mount_point:
        archive.mkdir()
    assert "mounted" in take().error
    assert len(live(collection)) == 3


def test_nor_does_another_share_in_its_place(archive, take, collection):
    shutil.rmtree(archive)
    take({"other/x.jpg": photo(9)})
    assert len(live(collection)) == 4


def test_nor_a_share_inside_it_until_that_is_confirmed(archive, take, collection):
    (archive / "prints/c.jpg").unlink()
    assert "unmounted" in take().notes[-1]
    assert len(live(collection)) == 3
    take(remove_missing=True)
    assert len(live(collection)) == 2


def test_edits_made_on_the_site_outlast_a_rescan(archive, take, collection):
    collection.images.filter(name="a.jpg").update(trashed_at=collection.created_at)
    collection.classes.filter(name="prints").update(name="Etchings")
    assert summary(take()) == {"duplicate": 2, "skipped": 1}


def test_only_admins_name_folders_on_the_server(collection, owner, tmp_path):
    with pytest.raises(ImportRefused, match="admin"):
        index_in_place(collection, owner, tmp_path)


def test_an_image_moved_to_the_test_set_is_not_added_again(collection, take):
    take({"mug/a.jpg": photo(0)}, in_place=True)
    collection.images.update(role="test")
    take(in_place=True)
    assert list(collection.images.values_list("role", "trashed_at")) == [("test", None)]
