"""Runs the examples of docs/api.md, as they are written, against a real site."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile

import requests

from tests.pictures import another_view, textured, write_folder
from tests.servers import ROOT, program, wait_for


def examples(language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / "api.md").read_text(), re.DOTALL)


def test_the_examples(serve, tmp_path):
    program("curl")
    site, token = serve()
    shutil.make_archive(tmp_path / "photos", "zip", write_folder(tmp_path / "photos"))
    textured(7).save(tmp_path / "teapot.jpg")
    another_view(textured(7)).save(tmp_path / "photo.jpg")
    (tmp_path / ".curlrc").write_text("fail-with-body\nsilent\n")
    environment = os.environ | {"SITE": site.url, "TOKEN": token, "CURL_HOME": str(tmp_path)}

    def run(*words):
        done = subprocess.run(words, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, (words, done.stdout, done.stderr)
        return done.stdout

    def is_trained():
        shop = requests.get(f"{site.url}/api/v1/collections/1", headers={"Authorization": f"Bearer {token}"})
        return shop.json()["active_version_id"]

    printed = []
    for example in examples("sh"):
        printed.append(run("sh", "-euc", example))
        if "/jobs" in example:
            wait_for(is_trained)
    _, imported, jobs, added, answer, _, publicly, embedding = printed
    assert json.loads(imported)["outcomes"] == {"added": 6}
    assert "train" in [job["kind"] for job in json.loads(jobs)["items"]]
    assert json.loads(added)["image"]["class"] == json.loads(answer)["match"] == "teapot"
    assert '"match": "teapot"' in publicly
    assert f"{site.url}/public/1/embed/" in embedding
    rows = csv.DictReader((tmp_path / "results.csv").read_text().splitlines())
    assert [row["match"] for row in rows] == ["book", "book", "lamp", "lamp", "mug", "mug"]

    lines = run(sys.executable, "-c", "\n".join(examples("python"))).splitlines()
    assert lines.pop(1).startswith(f"{site.url}/shared/")
    assert lines == ["This is a teapot", "Labelled 2 images “cup”.", "{'duplicate': 6}"]
    assert (
        sum(
            name.startswith("mug/") or "/mug/" in name
            for name in zipfile.ZipFile(tmp_path / "export.zip").namelist()
        )
        == 2
    )


def test_the_schema_is_built_once(client, monkeypatch):
    first = client.get("/api/v1/openapi.json").json()
    monkeypatch.delattr("ninja.main.get_schema")
    assert client.get("/api/v1/openapi.json").json() == first
