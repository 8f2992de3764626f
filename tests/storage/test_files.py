import hashlib
import io

import PIL.Image
import pytest
from django.core.files import File
from django.core.files.storage import default_storage

from recognition.models import Image
from recognition.storage import folders, originals, previews
from tests.pictures import textured


def test_an_original_comes_back_untouched(data_dir):
    digest = originals.save(io.BytesIO(b"bytes"))
    assert digest == hashlib.sha256(b"bytes").hexdigest()
    with originals.open_file(Image(content_hash=digest)) as file:
        assert file.read() == b"bytes"


def test_an_interrupted_save_leaves_the_old_file(data_dir):
    class Interrupted(File):
        def chunks(self):
            yield b"half"
            raise OSError("No space left on device")

    default_storage.save("name", io.BytesIO(b"old"))
    with pytest.raises(OSError, match="No space"):
        default_storage.save("name", Interrupted(io.BytesIO()))
    assert [path.read_bytes() for path in (data_dir / "files").iterdir()] == [b"old"]


def test_a_file_in_place_must_still_be_the_one_imported(tmp_path):
    path = tmp_path / "scan.jpg"
    path.write_bytes(b"scan")
    image = Image(source_path=str(path), content_hash=hashlib.sha256(b"scan").hexdigest())
    originals.open_file(image).close()
    path.write_bytes(b"edited")
    with pytest.raises(originals.MissingOriginal, match="changed"):
        originals.open_file(image)
    path.unlink()
    with pytest.raises(originals.MissingOriginal, match="cannot be opened"):
        originals.open_file(image)


def test_a_preview_is_small_upright_and_free_of_metadata(data_dir):
    exif, file = PIL.Image.Exif(), io.BytesIO()
    exif[PIL.ExifTags.Base.Orientation] = 6
    exif[PIL.ExifTags.IFD.GPSInfo] = {PIL.ExifTags.GPS.GPSLatitudeRef: "N"}
    textured(0, (800, 600)).save(file, "JPEG", exif=exif)
    with previews.open_preview(Image(content_hash=originals.save(file))) as stored:
        preview = PIL.Image.open(stored)
        assert (preview.size, dict(preview.getexif())) == ((300, 400), {})


def test_a_model_folder_reaches_another_machine(data_dir, settings, tmp_path):
    name = folders.new_name()
    settings.MODEL_CACHE_DIR = tmp_path / "worker"
    (folders.local(name) / "tree").mkdir(parents=True)
    (folders.local(name) / "tree" / "centres.npy").write_bytes(b"centres")
    folders.publish(name)
    settings.MODEL_CACHE_DIR = tmp_path / "web"
    assert (folders.fetch(name) / "tree" / "centres.npy").read_bytes() == b"centres"


def test_publishing_a_part_replaces_its_files_and_leaves_unfinished_ones_alone(data_dir, settings):
    settings.MODEL_CACHE_DIR = data_dir / "this-machine"
    for part in ("sift", "sift_unfinished"):
        (folders.local("1-run") / part).mkdir(parents=True)
    for attempt in (b"one", b"two"):
        for part in ("sift", "sift_unfinished"):
            (folders.local("1-run") / part / "tree.npy").write_bytes(attempt)
        folders.publish("1-run", "sift")
    published = data_dir / "models" / "1-run"
    assert [(path.parent.name, path.read_bytes()) for path in published.rglob("*.npy")] == [("sift", b"two")]
