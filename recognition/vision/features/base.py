"""What every descriptor gives, and the protocols that descriptors and embedders follow."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol, Self

import numpy as np

from recognition.pictures.picture import Corners, Picture

Layout = Literal["keypoints", "grid", "whole"]
ZERO = 128
HEADER = np.dtype([("shape", "<u4", 2), ("extent", "<f8", 2)])


@dataclass(frozen=True, eq=False)
class Features:
    """Descriptors (n, d) uint8, compared by Euclidean distance, and where in the picture they lie.

    `frames` is (n, 4) float32: x, y, diameter and angle. Lengths are shares of the picture's longer
    side, from its top left corner, so they hold at any resolution. Angles are radians, clockwise on screen.
    `extent` is the picture's (width, height) in the same unit.
    """

    frames: np.ndarray
    descriptors: np.ndarray
    extent: tuple[float, float]

    @classmethod
    def from_pixels(cls, frames: np.ndarray, descriptors: np.ndarray, size: tuple[int, int]) -> Features:
        """Takes frames in pixels of a picture of `size`, where the first pixel's centre is (0, 0)."""
        side = max(size)
        scaled = np.add(frames.reshape(-1, 4), (0.5, 0.5, 0, 0)) / (side, side, side, 1)
        return cls(scaled.astype(np.float32), descriptors, (size[0] / side, size[1] / side))

    @classmethod
    def whole(cls, descriptors: np.ndarray, picture: Picture, rows: int = 1) -> Features:
        width, height = picture.size
        frames = np.tile([(width - 1) / 2, (height - 1) / 2, max(width, height), 0], rows)
        return cls.from_pixels(frames, descriptors.reshape(rows, -1), picture.size)

    def __len__(self) -> int:
        return len(self.frames)

    def inside(self, boxes: Sequence[Corners]) -> Features:
        points, corners = (self.frames[:, :2] / self.extent)[:, None], np.array(boxes)
        kept = ((corners[:, :2] <= points) & (points <= corners[:, 2:])).all(axis=2).any(axis=1)
        return Features(self.frames[kept], self.descriptors[kept], self.extent)

    def to_bytes(self) -> bytes:
        """Not `.npy`, whose headers take longer to parse than these arrays take to read."""
        header = np.array((self.descriptors.shape, self.extent), HEADER)
        return header.tobytes() + self.frames.astype("<f4").tobytes() + self.descriptors.tobytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> Features:
        """Raises `ValueError` if they are cut short."""
        header, body = np.frombuffer(data, HEADER, 1)[0], bytearray(data[HEADER.itemsize :])
        (count, depth), (width, height) = header["shape"].tolist(), header["extent"].tolist()
        frames = np.frombuffer(body, "<f4", 4 * count).reshape(count, 4)
        descriptors = np.frombuffer(body, np.uint8, offset=frames.nbytes).reshape(count, depth)
        return cls(frames, descriptors, (width, height))


class Extractor(Protocol):
    """A frozen dataclass whose fields are all that its output depends on, so its `repr` can key a cache."""

    @property
    def name(self) -> str: ...

    @property
    def title(self) -> str: ...

    @property
    def cost(self) -> float:
        """Rough milliseconds for a photo. Cheap stages run first."""

    @property
    def layout(self) -> Layout:
        """Only "keypoints" can be verified geometrically; a descriptor of the "whole" is an `Embedder`."""

    def extract(self, picture: Picture) -> Features: ...

    def __hash__(self) -> int: ...


def signed_bytes(vectors: np.ndarray) -> np.ndarray:
    """Each vector as bytes around `ZERO`, on a scale of its own."""
    scales = 127 / np.maximum(np.abs(vectors).max(axis=-1, keepdims=True), 1e-12)
    return np.rint(ZERO + vectors * scales).astype(np.uint8)


def root_bytes(histograms: np.ndarray) -> np.ndarray:
    """Square roots of the L1-normalized rows, as bytes: their Euclidean distance is then Hellinger's."""
    shares = histograms / np.maximum(histograms.sum(axis=1, keepdims=True), 1e-12)
    return np.minimum(np.sqrt(shares) * 512 + 0.5, 255).astype(np.uint8)


class Embedder(Extractor, Protocol):
    def vector(self, features: Features) -> np.ndarray:
        """The picture's embedding, of length 1."""

    def closer(self) -> Embedder:
        """The same embedding, of a query that may show its object amid clutter."""

    def text_vectors(self, texts: Sequence[str]) -> np.ndarray | None:
        """A row a text, comparable with the pictures' embeddings. None without a text tower."""


class PlainEmbedder:
    """For an embedder with a single view and no text tower."""

    def closer(self) -> Self:
        return self

    def text_vectors(self, texts: Sequence[str]) -> None:
        return None


def centre_weights(shape: tuple[int, ...], focus: float) -> np.ndarray:
    """A Gaussian over a grid, whose deviation is `focus` of the width and of the height."""
    down, across = (((np.arange(count) + 0.5) / count - 0.5) / focus for count in shape)
    return np.exp(-(down[:, None] ** 2 + across**2) / 2).astype(np.float32)
