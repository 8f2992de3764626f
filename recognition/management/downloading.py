"""Waiting in a terminal for the networks' weights."""

from collections.abc import Collection

from django.core.management import CommandError
from django.core.management.base import OutputWrapper
from tqdm import tqdm

from recognition import networks
from recognition.networks import fetching
from recognition.vision import DownloadError

# A firewall that drops packets takes a timeout for each of the server's addresses.
CONNECT_TIMEOUT = 10


def download(names: Collection[str], stderr: OutputWrapper, timeout: float = float("inf")) -> None:
    total = fetching.size(names)
    bar = None
    try:
        for received in fetching.follow(names, timeout):
            if not fetching.has_begun(names):
                continue
            if bar is None:
                stderr.write(f"Downloading {networks.titles(names)}: {total / 1e6:,.0f} MB, once.", str)
                bar = tqdm(
                    total=total, initial=received, unit="B", unit_scale=True, leave=False, disable=None
                )
            bar.update(received - bar.n)
    finally:
        if bar is not None:
            bar.close()


def before_training(descriptors: Collection[str], stderr: OutputWrapper) -> None:
    """Waits for the networks among `descriptors`. If they cannot be had, it says so."""
    if not (names := networks.missing().intersection(descriptors)):
        return
    try:
        download(names, stderr, float("inf") if networks.required() else CONNECT_TIMEOUT)
    except DownloadError as error:
        titles = networks.titles(names & networks.missing())
        if networks.required():
            raise CommandError(f"TREESIGHT_LEARNED=1 requires {titles}. {error}") from error
        stderr.write(f"Going on without {titles}. {error} The command fetch_networks tries again.", str)
