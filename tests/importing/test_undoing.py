import pytest

from recognition import importing
from recognition.curation import changes, images
from recognition.models import Box, FieldValue
from tests.files import photo
from tests.records import extra_of

FIRST = {"A1.jpg": photo(0), "loose.jpg": photo(1), "p.csv": "file,sku,Price,Note\nA1.jpg,A1,5,old"}
SECOND = {
    "A1.jpg": photo(0),
    "loose.jpg": photo(1),
    "B2.jpg": photo(2),
    "p.csv": "file,sku,Price,Note,Size,group\nA1.jpg,A1,6,,S,\nloose.jpg,B2,7,,M,may\nB2.jpg,B2,7,,L,may",
    "boxes.csv": "file,class,x1,y1,x2,y2\nA1.jpg,lid,1,1,30,30\nB2.jpg,lid,1,1,30,30",
}


def state(collection):
    return {
        "images": set(collection.images.live().values_list("name", "image_class__name", "group")),
        "classes": set(collection.classes.values_list("name", flat=True)),
        "fields": set(collection.fields.values_list("name", flat=True)),
        "boxes": set(Box.objects.values_list("image__name", "image_class__name")),
        "values": set(
            FieldValue.objects.values_list("field__name", "image", "image_class", "text", "number")
        ),
    }


def test_undoing_leaves_the_collection_as_it_was_and_can_be_undone(take, collection, tmp_path):
    take(FIRST, path=tmp_path / "1")
    before = state(collection)
    second = take(SECOND, path=tmp_path / "2")
    after = state(collection)
    assert all(before[part] != after[part] for part in before)
    change = importing.undo(second)
    assert state(collection) == before
    with pytest.raises(importing.ImportRefused, match="already been undone"):
        importing.undo(second)
    changes.undo(change)
    assert state(collection) == after
    importing.undo(second)
    assert state(collection) == before


def test_later_edits_of_older_images_stay(take, collection, tmp_path):
    take(FIRST, path=tmp_path / "1")
    second = take(SECOND, path=tmp_path / "2")
    images.relabel(collection, [collection.images.get(name="loose.jpg").pk], "C3")
    importing.undo(second)
    assert collection.images.get(name="loose.jpg").image_class.name == "C3"


@pytest.mark.parametrize("in_place", [False, True])
def test_the_files_can_then_be_imported_another_way(take, collection, in_place):
    files = {"a.jpg": photo(0), "t.csv": "file,class,Shelf\na.jpg,wrong,4"}
    importing.undo(take(files, in_place))
    take(in_place=in_place, key_column="(none)")
    image = collection.images.live().get()
    assert (image.image_class, extra_of(image), collection.classes.count()) == (None, {}, 0)


def test_a_rescan_is_not_undone(take, tmp_path):
    take({"a.jpg": photo(0)}, in_place=True)
    with pytest.raises(importing.ImportRefused, match="rescan"):
        importing.undo(take({"a.jpg": photo(1)}, in_place=True))
