"""No Docker engine is needed: the file is validated, and its commands run as plain processes."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import ExitStack

import pytest
import yaml

from tests.deployment.visits import OPEN_SHOP, Visitor, running
from tests.servers import MANAGE, ROOT, Site, free_port, wait_for

FILE = ROOT / "docker-compose.yml"


def test_the_file_is_valid_and_has_no_password_of_its_own(tool, tmp_path):
    shutil.copy(FILE, tmp_path)

    def config():
        words = [tool("docker-compose"), "config", "--format=json"]
        bare = {"PATH": os.environ["PATH"], "HOME": str(tmp_path)}
        return subprocess.run(words, cwd=tmp_path, env=bare, capture_output=True, text=True)

    (tmp_path / ".env").touch()
    refused = config()
    assert refused.returncode and "POSTGRES_PASSWORD" in refused.stderr
    (tmp_path / ".env").write_text(
        "POSTGRES_PASSWORD=a@b/c\nTREESIGHT_TRAINING_WORKERS=3\nTREESIGHT_SURF=0\nREDIS_URL=redis://mine\n"
    )
    services = json.loads(config().stdout)["services"]
    training = services["training"]
    assert training["scale"] == 3
    assert training["environment"]["TREESIGHT_SURF"] == "0"
    assert training["environment"]["REDIS_URL"] == "redis://mine"
    assert training["environment"]["DATABASE_URL"] == "postgres://treesight@postgres/treesight"
    assert training["environment"]["PGPASSWORD"] == services["postgres"]["environment"]["POSTGRES_PASSWORD"]
    assert all("healthcheck" in service for service in services.values())
    published = [(name, port["host_ip"]) for name, each in services.items() for port in each.get("ports", [])]
    assert published == [("web", "127.0.0.1")]


@pytest.mark.parametrize("backend", ["production"], indirect=True)
def test_its_commands_make_a_site_that_passes_its_health_checks(tmp_path, backend):
    services = yaml.safe_load(FILE.read_text())["services"]
    ours = {name: service for name, service in services.items() if "build" in service}
    site, port = Site(tmp_path, **backend), str(free_port())

    def here(program, *words):
        start = {"treesight": MANAGE, "python": [sys.executable]}[program]
        return [*start, *(word.replace("8000", port).replace("0.0.0.0", "127.0.0.1") for word in words)]

    def is_healthy(name):
        words = here(*ours[name]["healthcheck"]["test"][1:])
        return subprocess.run(words, env=site.environment, capture_output=True).returncode == 0

    assert not is_healthy("web") and not is_healthy("training")
    with ExitStack() as stack:
        for name, service in ours.items():
            stack.enter_context(running(here(*service["command"]), site.environment, tmp_path / name))
        visitor = Visitor(f"http://127.0.0.1:{port}", site.python(OPEN_SHOP)).wait_until_ready()
        visitor.upload_and_train()
        assert visitor.search(1) == ("book", 1)
        wait_for(lambda: is_healthy("web") and is_healthy("training"))
