"""Waiting in a terminal for the networks' weights."""

import threading
from concurrent.futures import Future, wait

from tqdm import tqdm

from recognition.vision.networks.weights import Weights


def download(weights: Weights) -> None:
    """Progress is read from the file, so it also shows while another process is the one that downloads."""
    outcome: Future[object] = Future()

    def run() -> None:
        try:
            outcome.set_result(weights.download())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    start = weights.received()
    with tqdm(
        desc=weights.title,
        total=weights.size,
        initial=start,
        unit="B",
        unit_scale=True,
        leave=False,
        disable=None,
    ) as bar:
        while not wait([outcome], 0.2).done:
            bar.update(max(weights.received() - bar.n, 0))
    outcome.result()
