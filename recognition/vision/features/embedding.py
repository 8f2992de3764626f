"""What a descriptor of the whole picture has beyond the others."""

from collections.abc import Sequence
from typing import Protocol, Self

import numpy as np

from recognition.vision.features.base import Extractor, Features


class Embedder(Extractor, Protocol):
    def vector(self, features: Features) -> np.ndarray:
        """The picture's embedding, of length 1."""

    def closer(self) -> Embedder:
        """The same embedding, of a query that may hold its thing amid clutter."""

    def text_vectors(self, texts: Sequence[str]) -> np.ndarray | None:
        """A row a text, comparable with the pictures' embeddings. None if the network knows no words."""


class PlainEmbedder:
    """For an embedder that has one way of looking, and knows no words."""

    def closer(self) -> Self:
        return self

    def text_vectors(self, texts: Sequence[str]) -> None:
        return None


def centre_weights(shape: tuple[int, ...], focus: float) -> np.ndarray:
    """A Gaussian over a grid, whose deviation is `focus` of the width and of the height."""
    down, across = (((np.arange(count) + 0.5) / count - 0.5) / focus for count in shape)
    return np.exp(-(down[:, None] ** 2 + across**2) / 2).astype(np.float32)
