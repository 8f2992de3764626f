import pytest

from tests.files import photo, write
from tests.servers import Site, new_database, postgres_server


@pytest.mark.servers
def test_import_rescan_and_export_on_postgresql(tmp_path):
    table = "file,class,Note\nmug/a.jpg,mug,a\0b\n"
    folder = write(
        tmp_path / "in", {"mug/a.jpg": photo(0), "pot/a.jpg": photo(0), "pot/b.jpg": photo(1), "t.csv": table}
    )
    with postgres_server() as server:
        site = Site(tmp_path, DATABASE_URL=new_database(server))
        assert "2 added, 1 conflict" in site.command("import_images", "Shop", folder, "--in-place").stdout
        (folder / "pot/b.jpg").rename(folder / "pot/c.jpg")
        assert "0 added, 1 updated" in site.command("import_images", "Shop", folder).stdout
        assert "2 images" in site.command("export", "Shop", tmp_path / "shop.zip").stdout
