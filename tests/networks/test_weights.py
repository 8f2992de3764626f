import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from huggingface_hub import constants

from recognition.vision.networks import weights
from recognition.vision.networks.weights import DownloadError, cache_folder
from tests.networks.hub import CONTENT, SMALL

DINO = SMALL["learned"]
OTHER = bytes(DINO.size)


def test_a_download_is_found_afterwards_and_not_repeated(hub):
    assert DINO.find() is None
    assert not hub.requests
    assert DINO.download() == DINO.download() == DINO.find()
    assert DINO.find().read_bytes() == CONTENT["learned"]
    assert hub.downloads() == [("learned", None)]


@pytest.mark.parametrize(
    ("setting", "value", "path"),
    [
        ("TREESIGHT_LEARNED_MODEL", "copy", "copy"),
        ("TREESIGHT_NETWORKS", "both", "both/dinov2-small"),
        ("TREESIGHT_NETWORKS", "empty", "cache/treesight/networks/dinov2-small"),
        ("TREESIGHT_NETWORKS", "empty", "hf/hub/models--facebook--dinov2-small/snapshots/any"),
    ],
)
def test_a_copy_is_used_where_it_lies(hub, place, monkeypatch, tmp_path, setting, value, path):
    monkeypatch.setenv(setting, str(tmp_path / value))
    copy = place("learned", tmp_path / path / "model.safetensors")
    assert DINO.download() == copy
    assert not hub.requests


def test_a_file_is_hashed_once_and_again_when_it_changes(place, monkeypatch):
    hashed, sha256 = [], weights._sha256
    monkeypatch.setattr(weights, "_sha256", lambda path: hashed.append(path) or sha256(path))
    path = place("learned")
    assert [DINO.find(), DINO.find()] == [path, path]
    assert len(hashed) == 1
    place("learned", path.with_name("other"), OTHER).replace(path)
    assert DINO.find() is None


def test_a_download_goes_on_where_it_stopped(hub, place):
    place("learned", DINO.part, CONTENT["learned"][:40_000])
    assert DINO.download().read_bytes() == CONTENT["learned"]
    assert hub.downloads() == [("learned", "bytes=40000-")]


def test_a_download_with_another_hash_is_thrown_away(hub):
    hub.content["learned"] = OTHER
    with pytest.raises(DownloadError, match="did not match its known hash"):
        DINO.download()
    assert not DINO.path.exists()
    hub.content["learned"] = CONTENT["learned"]
    assert DINO.download().read_bytes() == CONTENT["learned"]


def test_a_proxys_page_in_place_of_the_file_is_not_built_upon(hub):
    hub.content["learned"] = b"<h1>Sign in to this network</h1>"
    with pytest.raises(DownloadError, match="wrong length"):
        DINO.download()
    hub.content["learned"] = CONTENT["learned"]
    assert DINO.download().read_bytes() == CONTENT["learned"]


def test_many_at_once_download_it_once(hub):
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: DINO.download(), range(4))) == {DINO.path}
    assert len(hub.downloads()) == 1


def test_each_failure_has_a_sentence(hub, monkeypatch, tmp_path):
    def reason():
        with pytest.raises(DownloadError) as raised:
            DINO.download()
        return str(raised.value)

    hub.status = 403
    assert reason() == "127.0.0.1 answered with error 403."
    hub.stop()
    assert reason().startswith("127.0.0.1 cannot be reached")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert reason() == "HF_HUB_OFFLINE forbids the download."
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=10))
    assert "of free space" in reason()
    (tmp_path / "file").touch()
    monkeypatch.setenv("TREESIGHT_NETWORKS", str(tmp_path / "file"))
    assert "cannot be written to" in reason()


def test_a_user_without_a_home_has_a_private_cache(monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert cache_folder().parent == tmp_path
    assert cache_folder().stat().st_mode & 0o777 == 0o700
