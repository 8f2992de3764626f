import zipfile

from recognition import access, records
from recognition.importing import export
from recognition.jobs import kinds
from recognition.jobs.inline import run_here
from tests.pictures import textured
from tests.records import extra_of, fill

AWKWARD = ["=1+1", "<b>x</b>", "../x", "..", "Mug", "mug", "__MACOSX", "猫" * 200]


def contents(collection):
    collection.refresh_from_db()
    fields = ("content_hash", "name", "image_class__name", "group", "role", "width", "height")
    box = ("boxes__image_class__name", "boxes__x1", "boxes__y1", "boxes__x2", "boxes__y2")
    return (
        list(collection.images.live().order_by("content_hash").values_list(*fields, *box)),
        list(collection.classes.values_list("name", "notes", "link")),
        [
            extra_of(each)
            for each in (*collection.images.live().order_by("content_hash"), *collection.classes.all())
        ],
        list(collection.fields.values_list("name", "type", "is_title", "decimal_comma")),
        {
            each.name: collection.images.get(pk=pk).content_hash
            for each in collection.classes.all()
            for pk in records.covers([each.pk]).values()
        },
        str(collection.background_class),
        collection.description,
    )


def test_an_export_imports_back_the_same(collection, add_image, take, tmp_path):
    for seed, name in enumerate(AWKWARD):
        image = add_image(textured(seed), name, "../=a.jpg", group=name, extra={name: "007"})
    image.boxes.create(image_class=collection.classes.get(name="=1+1"), x1=0.1, y1=1 / 3, x2=0.7, y2=1)
    add_image(textured(20), None, "no suffix.txt", role="test")
    add_image(textured(21), "mug", trashed_at=collection.created_at)
    collection.background_class = collection.classes.create(
        name="Empty", notes="a\nb", link="https://example.org/"
    )
    fill(image.image_class, {"Name": "Cat", "Price": "1.299 kr", image.image_class.name: "the class's"})
    collection.classes.filter(name="Mug").update(cover=add_image(textured(22), "Mug"))
    collection.description = "All we sell"
    collection.save()

    path = tmp_path / "shop.zip"
    with export.open_export(run_here(kinds.EXPORT, collection)) as packed:
        path.write_bytes(packed.read())
    copy = access.create_collection("Copy", None)
    take(path=path, into=copy)

    assert contents(copy) == contents(collection)
    names = zipfile.ZipFile(path).namelist()
    assert len({name.casefold() for name in names}) == len(names)
    assert all(".." not in name.split("/") and name.count("/") <= 2 for name in names)


def test_a_missing_original_fails_the_export_by_name(take, collection, tmp_path):
    textured(0).save(tmp_path / "scan.jpg")
    take(in_place=True)
    (tmp_path / "scan.jpg").unlink()
    assert "scan.jpg" in run_here(kinds.EXPORT, collection).error
