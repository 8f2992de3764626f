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
