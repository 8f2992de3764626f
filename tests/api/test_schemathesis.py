"""Generated requests, valid and not, against a real site: none may crash it or get an undocumented answer."""

import os
import shutil
import subprocess
import sys

import requests

from tests.pictures import write_folder
from tests.servers import wait_for
from tests.world import photo

EXAMPLES = os.environ.get("SCHEMATHESIS_EXAMPLES", "5")
IDS = ["collection", "image", "class", "import", "job", "version", "report", "change", "user", "file"]
# Most ids point at things that exist, so that requests get past "not found".
CONFIG = "\n".join(
    [
        "[dictionaries.existing]\nvalues = [1]\n[parameters]",
        *(f'"path.{name}_id" = {{ dictionary = "existing", probability = 0.9 }}' for name in IDS),
        '"query.wait" = 0\n"body.wait" = 0',
    ]
)


def test_no_request_gives_a_server_error(serve, backend, tmp_path):
    site, token = serve(TREESIGHT_PUBLIC_SEARCHES="10000", **backend)
    api, shop = requests.Session(), f"{site.url}/api/v1/collections/1"
    api.headers["Authorization"] = f"Bearer {token}"
    api.post(f"{site.url}/api/v1/collections", json={"name": "Shop"})
    api.patch(shop, json={"public_search": True})
    shutil.make_archive(tmp_path / "photos", "zip", write_folder(tmp_path / "photos"))
    api.post(f"{shop}/imports", files={"files": ("photos.zip", (tmp_path / "photos.zip").read_bytes())})
    wait_for(lambda: api.get(f"{shop}/reports").json()["count"])
    assert api.post(f"{shop}/search", files={"image": photo()}).json()["match"] == "mug"

    (tmp_path / "schemathesis.toml").write_text(CONFIG)
    words = [
        *(sys.executable, "-m", "schemathesis.cli", "run", f"{site.url}/api/v1/openapi.json"),
        *("--header", f"Authorization: Bearer {token}", "--seed=1", f"--max-examples={EXAMPLES}"),
        "--checks=not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance",
        *(
            "--phases=coverage,fuzzing",
            "--generation-database=none",
            "--suppress-health-check=all",
            "--no-shrink",
        ),
    ]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
    print(done.stdout[-2500:])
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Traceback" not in site.log.read_text()
