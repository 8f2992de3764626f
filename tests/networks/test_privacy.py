"""The download is the only call that leaves the machine, and it says nothing about who makes it."""

import json
import re
import subprocess
import sys

import pytest

from tests.networks.hub import PATHS
from tests.pictures import textured
from tests.servers import ROOT

pytestmark = pytest.mark.servers

SWITCHES = {"onnxruntime": "ORT_DISABLE_TELEMETRY", "huggingface_hub": "HF_HUB_DISABLE_TELEMETRY"}

# Reports each address that Python code turns to, and each switch as it stands when its library loads.
WATCHED = (
    f"SWITCHES = {SWITCHES}"
    + """
import atexit, json, os, sys

seen = {"addresses": [], "switches": {}}

def watch(event, arguments):
    if event == "socket.getaddrinfo":
        seen["addresses"].append(arguments[:2])
    elif event in ("socket.connect", "socket.sendto"):
        seen["addresses"].append(arguments[1])
    elif event == "import" and (library := arguments[0].partition(".")[0]) in SWITCHES:
        # It must not get to run, and report to its makers, even when this test fails.
        if seen["switches"].setdefault(library, os.environ.get(SWITCHES[library])) != "1":
            raise RuntimeError(f"{library} was about to load with its telemetry on")

sys.addaudithook(watch)
atexit.register(lambda: print(json.dumps(seen)))
"""
)
COMMAND = "from searchsite.cli import main; main()"


def watched(machine, code, *words, **environment):
    inherited = {name: value for name, value in machine.environment.items() if name not in SWITCHES.values()}
    words = [sys.executable, "-c", WATCHED + code, *map(str, words)]
    done = subprocess.run(words, env=inherited | environment, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def test_the_download_asks_for_two_files_and_sends_no_token(machine, hub):
    seen = watched(machine, COMMAND, "fetch_networks", HF_TOKEN="hf_not_a_real_token")
    assert {tuple(address) for address in seen["addresses"]} == {hub.server_address}
    assert seen["switches"]["huggingface_hub"] == "1"
    assert {path for _, path, _ in hub.requests} == {*PATHS.values(), "/files/learned", "/files/siglip"}
    sent = {name.lower() for _, _, headers in hub.requests for name in headers}
    assert sent == {"host", "accept", "accept-encoding", "connection", "user-agent", "x-amzn-trace-id"}
    assert all(re.fullmatch(r"python-httpx2/[\d.]+", headers["User-Agent"]) for _, _, headers in hub.requests)


def test_other_commands_call_nobody(machine, tmp_path):
    photo = tmp_path / "photo.jpg"
    textured(0, (160, 120)).save(photo)
    assert not watched(machine, COMMAND, "import_images", "Shop", photo)["addresses"]
    assert not watched(machine, COMMAND, "train", "Shop", TREESIGHT_LEARNED="0")["addresses"]
    assert not watched(machine, COMMAND, "search", "Shop", photo)["addresses"]


def test_telemetry_is_off_before_either_library_can_load(machine):
    """Python runs a package's `__init__` before any module in it."""
    imports = re.compile(rf"^\s*(from|import) ({'|'.join(SWITCHES)})\b", re.MULTILINE)
    sources = [*(ROOT / "recognition").rglob("*.py"), *(ROOT / "searchsite").rglob("*.py")]
    users = [path.relative_to(ROOT) for path in sources if imports.search(path.read_text())]
    assert {path.parent.as_posix() for path in users} == {"recognition/vision/networks"}
    modules = ", ".join(".".join(path.with_suffix("").parts) for path in users)
    seen = watched(machine, f"import {modules}, {', '.join(SWITCHES)}")
    assert seen == {"addresses": [], "switches": dict.fromkeys(SWITCHES, "1")}
