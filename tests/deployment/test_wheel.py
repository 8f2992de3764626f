"""The built package, away from the checkout. It borrows this environment's libraries, to need no network."""

import os
import re
import subprocess
import sys
import sysconfig
import venv
import zipfile

import pytest

from tests.deployment.visits import Visitor, running
from tests.servers import ROOT, free_port, wait_for

LOAD_COMMANDS = """
import recognition
from django.core.management import get_commands, load_command_class
ours = sorted(name for name, app in get_commands().items() if app == "recognition")
for name in ours:
    load_command_class("recognition", name).create_parser("treesight", name).format_help()
print(recognition.__file__, *ours)
"""


def sources():
    places = {"recognition": "", "searchsite": "", "static": "searchsite/", "templates": "searchsite/"}
    return {
        place + path.relative_to(ROOT).as_posix()
        for folder, place in places.items()
        for path in (ROOT / folder).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts and not path.name.startswith(".")
    }


@pytest.mark.servers
def test_the_wheel_is_whole_and_serves_pages_and_has_every_command(tmp_path, monkeypatch):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-twheel", "-d", tmp_path], cwd=ROOT, check=True
    )
    [wheel] = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as contents:
        assert sources() <= set(contents.namelist())

    monkeypatch.chdir(tmp_path)
    programs = tmp_path / "env" / "bin"
    venv.create(programs.parent, symlinks=True)
    install = [
        "pip",
        "install",
        "-q",
        "--offline",
        "--no-cache",
        "--no-deps",
        "-p",
        programs / "python",
        wheel,
    ]
    subprocess.run([sys.executable, "-m", "uv", *install], check=True)
    [packages] = programs.parent.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    bare = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "TREESIGHT_LEARNED": "0"}

    def treesight(*words):
        return subprocess.check_output([programs / "treesight", *words], env=bare, text=True)

    location, *commands = treesight("shell", "-v0", "-c", LOAD_COMMANDS).split()
    assert location.startswith(str(packages))
    assert commands == sorted(path.stem for path in ROOT.glob("recognition/management/commands/[a-z]*.py"))

    port, log = free_port(), tmp_path / "serve.log"
    with running([programs / "treesight", f"--port={port}", "--processes=1", "--no-workers"], bare, log):
        wait_for(lambda: "Ctrl-C" in log.read_text())
        visitor = Visitor(f"http://127.0.0.1:{port}")
        assets = re.findall(r'"(/static/[^"#]+)', visitor.send("GET", "/login/").text)
        assert assets and all(visitor.send("GET", asset).ok for asset in assets)
    assert (tmp_path / ".local/share/treesight/treesight.sqlite3").exists()
