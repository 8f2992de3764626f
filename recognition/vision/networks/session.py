"""Runs a transformer in the quickest form that keeps its answers on this machine."""

import fcntl
import hashlib
import logging
import platform
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from recognition.vision.networks.transformer import Transformer

GRAPH_FORMAT = 1
CPU = "CPUExecutionProvider"
GPUS = ("CUDAExecutionProvider", "MIGraphXExecutionProvider", "CoreMLExecutionProvider")
MIN_COSINE = 0.98
logger = logging.getLogger(__name__)


class Form(NamedTuple):
    provider: str
    eight_bit: bool


class Session:
    """Any thread may call it, and each call keeps to one core."""

    def __init__(self, graph: bytes | Path, provider: str) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3
        self._session: Any = onnxruntime.InferenceSession(graph, options, providers=[provider])

    def __call__(self, tokens: np.ndarray) -> list[np.ndarray]:
        """(tokens, width) in, and the same out for each of the transformer's outputs."""
        feed = {self._session.get_inputs()[0].name: tokens[None].astype(np.float32, copy=False)}
        return [output[0] for output in self._session.run(None, feed)]


def open_session(
    digest: str, cache: Path, transformer: Callable[[], Transformer], probe: Callable[[], np.ndarray]
) -> Session:
    """The first call on a machine tries each form on the `probe` tokens, and keeps the winner in `cache`."""
    import onnxruntime

    providers = [each for each in GPUS if each in onnxruntime.get_available_providers()]
    machine = f"{GRAPH_FORMAT} {digest} {onnxruntime.__version__} {platform.machine()} {providers}"
    folder = cache / "graphs" / hashlib.sha256(machine.encode()).hexdigest()[:16]
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for path in folder.glob("*.onnx"):
            try:
                return Session(path, path.stem)
            except Exception as error:
                # The runtime's errors share no base class. The file is damaged, or the GPU has gone.
                logger.warning("%s is made again: %s", path, error)
                path.unlink()
        forms = [Form(CPU, False), Form(CPU, True), *(Form(provider, False) for provider in providers)]
        _, provider, graph = min(_accurate_forms(forms, transformer(), probe()))
        (folder / "draft").write_bytes(graph)
        return Session((folder / "draft").replace(folder / f"{provider}.onnx"), provider)


def _accurate_forms(
    forms: list[Form], transformer: Transformer, probe: np.ndarray
) -> Iterator[tuple[float, str, bytes]]:
    """The seconds, provider and graph of each form that agrees with the first."""
    from recognition.vision.networks.graph import serialized

    exact = None
    for form in forms:
        graph = serialized(transformer, form.eight_bit)
        try:
            tokens, seconds = _timed(Session(graph, form.provider), probe)
        except Exception as error:
            if exact is None:
                raise
            logger.info("%s does not work here: %s", form, error)
            continue
        exact = tokens if exact is None else exact
        if np.vdot(tokens, exact) >= MIN_COSINE * np.linalg.norm(tokens) * np.linalg.norm(exact):
            yield seconds, form.provider, graph


def _timed(session: Session, probe: np.ndarray) -> tuple[np.ndarray, float]:
    """The best of a few runs, since the first one allocates and others may share the core."""
    seconds = []
    for _ in range(4):
        started = time.perf_counter()
        tokens = session(probe)[0]
        seconds.append(time.perf_counter() - started)
    return tokens, min(seconds)
