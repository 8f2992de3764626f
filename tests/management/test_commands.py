import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image

from tests.pictures import another_view, textured, write_folder
from tests.servers import Site

pytestmark = pytest.mark.servers


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    site = Site(folder)
    site.command("import_images", "Shop", write_folder(folder / "photos"))
    assert "Version 1 of “Shop” is active: 6 images, 3 classes" in site.command("train", "Shop").stdout
    return site


def test_search_answers_each_image_in_order_despite_bad_ones(shop, tmp_path):
    paths = [tmp_path / name for name in ("lamp.jpg", "text.jpg", "blank.png", "absent.jpg", "mug.png")]
    another_view(textured(2)).save(paths[0])
    paths[1].write_text("not a picture")
    Image.new("RGB", (200, 200)).save(paths[2])
    another_view(textured(0)).save(paths[4])
    done = shop.command("search", "Shop", *paths, "--json", "--top", 2, check=False)
    answers = [json.loads(line) for line in done.stdout.splitlines()]
    assert [answer.get("match", "error") for answer in answers] == ["lamp", "error", None, "error", "mug"]
    assert (len(answers[0]["images"]), list(answers[1]), done.returncode) == (2, ["error"], 1)


def test_search_prints_a_table(shop, tmp_path):
    another_view(textured(1)).save(tmp_path / "photo.jpg")
    table = shop.command("search", "Shop", tmp_path / "photo.jpg").stdout
    assert "photo.jpg: book (" in table
    assert "book-0.jpg" in table


@pytest.mark.parametrize(
    ("words", "message"),
    [(["train", "shop"], "There are: “Shop”"), (["search", "Shop", "a.jpg", "--top=0"], "--top")],
)
def test_a_mistake_is_explained(shop, words, message):
    done = shop.command(*words, check=False)
    assert done.returncode == 1
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def test_two_trainings_at_once_both_finish(shop):
    with ThreadPoolExecutor() as pool:
        outputs = list(pool.map(lambda _: shop.command("train", "Shop").stdout[:9], range(2)))
    assert sorted(outputs) == ["Version 2", "Version 3"]


def test_commands_may_start_at_once_on_a_new_private_folder(tmp_path, backend):
    site = Site(tmp_path, **backend)
    with ThreadPoolExecutor() as pool:
        errors = list(pool.map(lambda _: site.command("train", "Shop", check=False).stderr, range(3)))
    assert all("There is no collection" in error for error in errors), errors
    assert site.data.stat().st_mode & 0o777 == 0o700
