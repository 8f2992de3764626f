import pytest
from huggingface_hub import constants

from recognition.vision.networks.weights import WEIGHTS
from tests import servers
from tests.networks.hub import CONTENT, SMALL, Hub


@pytest.fixture(autouse=True)
def hub(monkeypatch, settings, tmp_path):
    """A machine that has no weights yet, with the default settings, and the only server that it knows."""
    server = Hub()
    for name in ("TREESIGHT_NETWORKS", "TREESIGHT_LEARNED_MODEL", "HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hf"))
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hf" / "hub"))
    monkeypatch.setenv("HF_ENDPOINT", server.url)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, server.url)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "ENDPOINT", server.url)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hf" / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    for name, weights in SMALL.items():
        monkeypatch.setitem(WEIGHTS, name, weights)
    settings.USE_LEARNED = None
    yield server
    server.stop()


@pytest.fixture
def place():
    """Puts a network's file where a download would, or at `path`."""

    def put(name, path=None, content=None):
        path = path or WEIGHTS[name].path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(CONTENT[name] if content is None else content)
        return path

    return put


@pytest.fixture
def machine(hub, tmp_path):
    """Real commands and servers, which download from `hub`."""
    with servers.Site(tmp_path, TREESIGHT_LEARNED="", PYTHONPATH=str(servers.ROOT)) as site:
        site.environment["DJANGO_SETTINGS_MODULE"] = "tests.networks.small_settings"
        yield site
