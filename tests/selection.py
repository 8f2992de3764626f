"""Which tests a run includes, and in what order. pyproject.toml describes the markers."""

import os

import pytest

from recognition.vision.networks.weights import WEIGHTS
from tests import servers

NOT_QUICK = ("servers", "browser", "networks")
MARKERS_BY_FIXTURE = {
    **dict.fromkeys(["site", "serve", "machine", "backend", "postgres", "bucket_url"], "servers"),
    "chromium": "browser",
}


def is_quick(item):
    return not any(map(item.get_closest_marker, NOT_QUICK))


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="leave out servers, the browser and the networks")


def pytest_itemcollected(item):
    for marker in {MARKERS_BY_FIXTURE[name] for name in item.fixturenames if name in MARKERS_BY_FIXTURE}:
        item.add_marker(marker)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    if config.option.quick:
        config.hook.pytest_deselected(items=[item for item in items if not is_quick(item)])
        items[:] = filter(is_quick, items)
    # Long files go first, so that no core is left with one at the end.
    long_files = {item.path for item in items if not is_quick(item)}
    items.sort(key=lambda item: (item.path not in long_files, item.path))


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    servers.allowed = bool(item.get_closest_marker("servers"))
    if not item.get_closest_marker("networks"):
        return
    if absent := [weights.title for weights in WEIGHTS.values() if not weights.find()]:
        reason = f"needs the weights of {' and '.join(absent)}, which ./run fetch_networks downloads"
        if os.environ.get("REQUIRE_NETWORKS"):
            pytest.fail(reason, pytrace=False)
        # As a marker, so that the summary names the test's file and not this one.
        item.add_marker(pytest.mark.skip(reason))


def pytest_terminal_summary(terminalreporter, config):
    if config.option.quick:
        terminalreporter.line("--quick left out the tests that need servers, a browser or the networks.")
