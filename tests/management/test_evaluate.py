import json

import pytest

from tests import servers
from tests.pictures import another_view, textured, write_folder

pytestmark = pytest.mark.servers


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    site = servers.Site(folder)
    site.command("import_images", "Shop", write_folder(folder / "train"))
    assert "has not been trained" in site.command("evaluate", "Shop", check=False).stderr
    site.command("train", "Shop")
    return site


def test_its_figures_are_those_of_search(shop, tmp_path):
    queries = []
    for seed, label in [(0, "mug"), (1, "book"), (2, "mug"), (9, "lamp")]:
        queries.append(tmp_path / label / f"{seed}.jpg")
        queries[-1].parent.mkdir(exist_ok=True)
        another_view(textured(seed), 25).save(queries[-1])
    (tmp_path / "mug" / "broken.jpg").write_bytes(b"not a picture")
    lines = shop.command("search", "Shop", *queries, "--json", "--top", 200).stdout.splitlines()
    firsts, precisions = [], []
    for path, answer in zip(queries, map(json.loads, lines), strict=True):
        firsts.append(answer["classes"][0]["name"] == path.parent.name)
        ranks = [n for n, image in enumerate(answer["images"], 1) if image["class"] == path.parent.name]
        precisions.append((1 / ranks[0] + 2 / ranks[1]) / 2)

    report = json.loads(shop.command("evaluate", "Shop", "--queries", tmp_path, "--json").stdout)
    assert [report[key] for key in ("top1", "top6", "map")] == pytest.approx(
        [sum(firsts) / 4, 1, sum(precisions) / 4]
    )
    assert report["top1"] < 1
    assert "mug/broken.jpg" in report["notes"][0]


def test_it_prints_a_report_and_writes_tables(shop, tmp_path):
    assert "Cross-validation" in shop.command("evaluate", "Shop", "--csv", tmp_path / "out").stdout
    assert len((tmp_path / "out" / "classes.csv").read_text().splitlines()) == 4


def test_queries_with_no_known_class_are_refused(shop, tmp_path):
    done = shop.command("evaluate", "Shop", "--queries", write_folder(tmp_path, ["a", "b"]), check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert "a folder for each class" in done.stderr


def test_two_versions_are_compared_on_the_same_photos(shop):
    shop.command("train", "Shop")
    found = json.loads(shop.command("evaluate", "Shop", "--compare", 1, "--json").stdout)
    assert (found["old"], found["new"], found["shared"], found["verdict"]) == (1, 2, 6, "unclear")
