"""Generated requests, valid and not, against a real site: none may crash it or get an undocumented answer."""

import os
import shutil
import subprocess
import sys

import requests

from tests.pictures import write_folder
from tests.servers import wait_for
from tests.world import photo

OPTIONS = [
    "--seed=1",
    f"--max-examples={os.environ.get('SCHEMATHESIS_EXAMPLES', 10)}",
    "--checks=not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance",
    "--phases=coverage,fuzzing",
    "--generation-database=none",
    "--suppress-health-check=all",
    "--no-shrink",
]
FIRSTS = "collection image class import job version other report change user offer invitation"


def fill(root, token, tmp_path):
    """Makes one of most things, and gives their ids."""
    api, shop = requests.Session(), f"{root}/collections/1"
    api.headers["Authorization"] = f"Bearer {token}"
    api.post(f"{root}/collections", json={"name": "Shop"})
    api.patch(shop, json={"public_search": True})
    api.post(f"{shop}/invitations", json={"role": "viewer"})
    shutil.make_archive(tmp_path / "photos", "zip", write_folder(tmp_path / "photos"))
    api.post(f"{shop}/imports", files={"files": ("photos.zip", (tmp_path / "photos.zip").read_bytes())})
    wait_for(lambda: api.get(f"{shop}/reports").json()["count"])
    search = api.post(f"{shop}/search", {"keep": True}, files={"image": photo()}).json()["search_id"]
    assert api.put(f"{root}/searches/{search}/feedback", json={"verdict": "right"}).ok
    batch = api.post(f"{shop}/batches", {"wait": 60}, files={"files": photo()}).json()["id"]
    return dict.fromkeys(FIRSTS.split(), 1) | {"search": search, "batch": batch}


def configuration(ids):
    """Most ids point at things that exist, so that requests get past "not found"."""
    lines = [f"dictionaries.{name}.values = [{value!r}]" for name, value in ids.items()]
    lines += ["[parameters]", '"query.wait" = 0', '"body.wait" = 0']
    lines += [f'"path.{name}_id" = {{ dictionary = "{name}", probability = 0.9 }}' for name in ids]
    return "\n".join(lines)


def test_no_request_gives_a_server_error(backend, serve, tmp_path):
    site, token = serve(TREESIGHT_PUBLIC_SEARCHES="10000", **backend)
    root = f"{site.url}/api/v1"
    (tmp_path / "schemathesis.toml").write_text(configuration(fill(root, token, tmp_path)))
    words = [sys.executable, "-m", "schemathesis.cli", "run", f"{root}/openapi.json", *OPTIONS]
    words += ["--header", f"Authorization: Bearer {token}"]
    # Deleting comes last, or it would leave the other operations nothing to work on.
    for part in ("--exclude-method=DELETE", "--include-method=DELETE"):
        done = subprocess.run([*words, part], cwd=tmp_path, capture_output=True, text=True)
        print(done.stdout.partition("SUMMARY")[2])
        assert done.returncode == 0, done.stdout + done.stderr
    assert "Traceback" not in site.log.read_text()
