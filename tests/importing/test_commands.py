import pytest

from tests.files import photo, write, zipped
from tests.servers import Site

pytestmark = pytest.mark.servers


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *words: Site(tmp_path).command(*words, check=False)


def test_import_takes_the_rest_exits_1_and_exports(command, tmp_path):
    write(tmp_path / "in", {"mug/a.jpg": photo(0), "cup/b.jpg": photo(1), "cup/=bad.jpg": "text"})
    done = command("import_images", "Shop", "in", "--account", "account.csv")
    assert done.returncode == 1
    assert "2 added, 1 unreadable" in done.stdout
    assert "cup/=bad.jpg" in done.stderr
    assert '"mug/a.jpg","added","mug"' in (tmp_path / "account.csv").read_text()
    assert command("export", "Shop", "shop.zip").returncode == 0
    assert "2 added" in command("import_images", "Copy", "shop.zip").stdout


def test_an_ambiguous_zip_lists_the_options(command, tmp_path):
    write(tmp_path, {"set.zip": zipped({"café/a.jpg": photo(0)}, "cp850")})
    done = command("import_images", "Shop", "set.zip")
    assert done.returncode == 1
    assert "--zip-encoding cp850  Western European: café" in done.stderr


def test_previewing_settling_and_undoing(command, tmp_path):
    write(tmp_path / "1", {"mug/a.jpg": photo(0)})
    write(
        tmp_path / "2", {"a.jpg": photo(0), "c.jpg": photo(2), "a.txt": "0 .5 .5 .2 .4", "obj.names": "cup"}
    )
    command("import_images", "Shop", "1")
    assert (
        "a.jpg → cup  boxes: cup [40, 15, 60, 35]"
        in command("import_images", "Shop", "2", "--dry-run").stdout
    )
    assert "Labelled a.jpg “cup”." in command("import_images", "Shop", "2", "--conflicts", "new").stdout
    assert "moved 1 image to the trash" in command("undo_import", "Shop").stdout
    assert "already been undone" in command("undo_import", "Shop").stderr
