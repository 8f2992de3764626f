import runpy

from searchsite import settings as settings_module


def test_a_secret_may_start_with_a_dollar(monkeypatch):
    monkeypatch.setenv("TREESIGHT_SECRET_KEY", "$HOME")
    monkeypatch.setenv("TREESIGHT_METRICS_TOKEN", "$2b$token")
    settings = runpy.run_path(settings_module.__file__)
    assert (settings["SECRET_KEY"], settings["METRICS_TOKEN"]) == ("$HOME", "$2b$token")
