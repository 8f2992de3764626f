"""`./run`, in a clone that asks for a Python which no machine has. A shell script stands in for that."""

import ast
import platform
import runpy
import shutil
import subprocess
import sys

import pytest

from tests.servers import ROOT

PYTHON = """#!/bin/sh
echo "$*" >> "${0%/*}/../calls"
if [ "$2" = venv ]; then
    /bin/mkdir -p "$4/bin" && /bin/cp "$0" "$4/bin/" && : > "$4/bin/pip"
fi
"""


@pytest.fixture
def run(tmp_path):
    shutil.copy(ROOT / "run", tmp_path)
    (tmp_path / ".python-version").write_text("3.99\n")
    (tmp_path / "requirements.txt").write_text("one==1\n")
    (tmp_path / "bin").mkdir()
    words, bare = [sys.executable, tmp_path / "run", "check"], {"PATH": str(tmp_path / "bin")}
    return lambda: subprocess.run(words, env=bare, capture_output=True, text=True)


def test_it_finds_the_right_python_and_installs_wheels_only_when_the_pins_change(run, tmp_path):
    (tmp_path / "bin" / "python3.99").write_text(PYTHON)
    (tmp_path / "bin" / "python3.99").chmod(0o755)
    assert run().returncode == run().returncode == 0
    (tmp_path / "requirements.txt").write_text("one==2\n")
    assert run().returncode == 0
    assert (tmp_path / "calls").read_text() == f"-m venv --clear {tmp_path / '.venv'}\n"
    install, *rest = (tmp_path / ".venv" / "calls").read_text().splitlines()
    start = f"{tmp_path / 'manage.py'} check"
    assert install.startswith("-m pip install") and "--only-binary=:all:" in install
    assert rest == [start, start, install, start]


def test_without_that_python_it_says_how_to_get_it_and_makes_nothing(run, tmp_path):
    done = run()
    assert done.returncode == 1 and "uv python install 3.99" in done.stderr
    assert not (tmp_path / ".venv").exists()


def test_an_old_python_can_read_it():
    assert ast.parse((ROOT / "run").read_text(), feature_version=(3, 7)).body


@pytest.mark.parametrize(
    ("system", "release", "machine", "libc", "reason"),
    [
        ("Darwin", "23.6.0", "arm64", ("", ""), ""),
        ("Darwin", "22.6.0", "arm64", ("", ""), "a macOS older than 14"),
        ("Darwin", "24.1.0", "x86_64", ("", ""), "an Intel Mac, or under Rosetta"),
        ("Linux", "6.1", "aarch64", ("glibc", "2.28"), ""),
        ("Linux", "3.10", "x86_64", ("glibc", "2.17"), "glibc 2.17"),
        ("Linux", "6.1", "x86_64", ("musl", "1.2"), "a Linux without glibc, such as Alpine"),
        ("Linux", "6.1", "armv7l", ("glibc", "2.36"), "Linux for armv7l"),
    ],
)
def test_a_system_without_wheels_is_named(monkeypatch, system, release, machine, libc, reason):
    for name, value in {"system": system, "release": release, "machine": machine, "libc_ver": libc}.items():
        monkeypatch.setattr(platform, name, lambda value=value: value)
    assert runpy.run_path(ROOT / "run")["why_unsupported"]() == reason
