"""The weights of a vision transformer, in a form that DINOv2 and SigLIP 2 share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from safetensors import safe_open

HEAD_WIDTH = 64
EPSILON = 1e-6


class Affine(NamedTuple):
    """`weight` is (outputs, inputs), or (outputs,) for the gain that follows a normalization."""

    weight: np.ndarray
    bias: np.ndarray

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        return (inputs * self.weight if self.weight.ndim == 1 else inputs @ self.weight.T) + self.bias

    def after(self, gain: Affine) -> Affine:
        return Affine(self.weight * gain.weight, self(gain.bias))

    def scaled(self, factors: np.ndarray) -> Affine:
        return Affine(self.weight * factors[:, None], self.bias * factors)


class Block(NamedTuple):
    """The gains of the two normalizations are folded into `attend` (query, key, value) and `widen`."""

    attend: Affine
    merge: Affine
    widen: Affine
    narrow: Affine


class Transformer(NamedTuple):
    """It takes embedded tokens, and gives them normalized after each block in `outputs`, without gain."""

    blocks: Sequence[Block]
    gelu: Literal["exact", "tanh"]
    outputs: Sequence[int]


class Checkpoint:
    """Reads single tensors from a safetensors file."""

    def __init__(self, path: Path, prefix: str = "") -> None:
        self._path, self._file, self._prefix = path, safe_open(path, "numpy"), prefix

    def within(self, prefix: str) -> Checkpoint:
        return Checkpoint(self._path, self._prefix + prefix)

    def tensor(self, name: str) -> np.ndarray:
        return self._file.get_tensor(self._prefix + name)

    def rows(self, name: str, rows: Sequence[int]) -> np.ndarray:
        """Of a tensor that is too large to read whole."""
        table = self._file.get_slice(self._prefix + name)
        return np.concatenate([table[row : row + 1] for row in rows])

    def affine(self, *names: str) -> Affine:
        """Several layers with one input become one."""
        weight, bias = (
            np.concatenate([self.tensor(f"{n}.{part}") for n in names]) for part in Affine._fields
        )
        return Affine(weight.reshape(len(weight), -1) if weight.ndim > 2 else weight, bias)


def patches_of(pixels: np.ndarray, side: int) -> np.ndarray:
    """(patches, 3 × side × side), row by row, from (height, width, 3)."""
    rows, columns = pixels.shape[0] // side, pixels.shape[1] // side
    return pixels.reshape(rows, side, columns, side, 3).transpose(0, 2, 4, 1, 3).reshape(rows * columns, -1)
