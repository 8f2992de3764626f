"""What the networks have in common: loading on first use, and one pass for each picture."""

import threading
from abc import ABC, abstractmethod
from typing import ClassVar
from weakref import WeakKeyDictionary

import numpy as np

from recognition.pictures.picture import Picture, made_up_picture
from recognition.vision.errors import ModelError
from recognition.vision.networks.session import Session, open_session
from recognition.vision.networks.transformer import Checkpoint, Transformer
from recognition.vision.networks.weights import WEIGHTS, cache_folder


class Network[Output](ABC):
    """`name` is its key in `WEIGHTS`, and `prefix` starts the names of its tensors."""

    name: ClassVar[str]
    prefix: ClassVar[str] = ""

    def __init__(self) -> None:
        self._loading = threading.Lock()
        self._session: Session | None = None
        self._seen: WeakKeyDictionary[Picture, Output] = WeakKeyDictionary()

    @abstractmethod
    def read_ends(self, checkpoint: Checkpoint) -> None:
        """Keeps the few weights that come before and after the transformer."""

    @abstractmethod
    def transformer(self, checkpoint: Checkpoint) -> Transformer: ...

    @abstractmethod
    def embed(self, picture: Picture) -> np.ndarray: ...

    @abstractmethod
    def finish(self, picture: Picture, outputs: list[np.ndarray]) -> Output: ...

    def __call__(self, picture: Picture) -> Output:
        """One pass serves retrieval, classification and localization."""
        if picture not in self._seen:
            session = self.load()
            self._seen[picture] = self.finish(picture, session(self.embed(picture)))
        return self._seen[picture]

    def load(self) -> Session:
        with self._loading:
            self._session = self._session or self._open()
            return self._session

    def checkpoint(self) -> Checkpoint:
        weights = WEIGHTS[self.name]
        if (path := weights.find()) is None:
            raise ModelError(
                f"The weights of {weights.title} are missing. The command fetch_networks adds them."
            )
        return Checkpoint(path, self.prefix)

    def _open(self) -> Session:
        checkpoint = self.checkpoint()
        self.read_ends(checkpoint)
        return open_session(
            WEIGHTS[self.name].sha256,
            cache_folder(),
            lambda: self.transformer(checkpoint),
            lambda: self.embed(made_up_picture()),
        )
