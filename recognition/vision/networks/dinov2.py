"""DINOv2-small (Oquab et al., 2023): good on leaves, textures and places, and its patches locate things."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from recognition.pictures.picture import Picture
from recognition.vision.networks.network import Network
from recognition.vision.networks.transformer import Block, Checkpoint, Transformer, patches_of

WIDTH = 384
DEPTH = 12
PATCH = 14
PATCHES = 256
MAX_ELONGATION = 3
MEAN = np.array([0.485, 0.456, 0.406], np.float32)
DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)


class Tokens(NamedTuple):
    """`summary` is the class token, and `patches` is (rows, columns, `WIDTH`) over the uncropped picture.

    `earlier_patches` are those of the last block but one.
    """

    summary: np.ndarray
    patches: np.ndarray
    earlier_patches: np.ndarray


class Dinov2(Network[Tokens]):
    name = "learned"

    def read_ends(self, checkpoint: Checkpoint) -> None:
        positions = checkpoint.tensor("embeddings.position_embeddings")[0]
        self._summary = checkpoint.tensor("embeddings.cls_token")[0] + positions[0]
        self._positions = positions[1:].reshape(math.isqrt(len(positions)), -1, WIDTH)
        self._projection = checkpoint.affine("embeddings.patch_embeddings.projection")
        self._gain = checkpoint.affine("layernorm")

    def transformer(self, checkpoint: Checkpoint) -> Transformer:
        blocks = [_block(checkpoint.within(f"encoder.layer.{depth}.")) for depth in range(DEPTH)]
        return Transformer(blocks, "exact", outputs=(DEPTH - 1, DEPTH - 2))

    def patches(self, picture: Picture, count: int) -> np.ndarray:
        """(rows, columns, `WIDTH`) with about `count` patches. The usual count shares the picture's pass."""
        if count == PATCHES:
            return self(picture).patches
        tokens = self.load()(self.embed(picture, count))[0]
        return self._gain(tokens[1:]).reshape(*_grid(picture, count), WIDTH)

    def embed(self, picture: Picture, count: int = PATCHES) -> np.ndarray:
        rows, columns = _grid(picture, count)
        resized = Image.fromarray(picture.rgb).resize(
            (columns * PATCH, rows * PATCH), Image.Resampling.BICUBIC
        )
        pixels = (np.asarray(resized, np.float32) / 255 - MEAN) / DEVIATION
        down, across = (_interpolation(len(self._positions), count) for count in (rows, columns))
        positions = across @ np.tensordot(down, self._positions, 1)
        patches = self._projection(patches_of(pixels, PATCH)) + positions.reshape(-1, WIDTH)
        return np.concatenate([self._summary, patches])

    def finish(self, picture: Picture, outputs: list[np.ndarray]) -> Tokens:
        last, earlier = (self._gain(tokens) for tokens in outputs)
        return Tokens(last[0], *(tokens[1:].reshape(*_grid(picture), WIDTH) for tokens in (last, earlier)))


def _block(layers: Checkpoint) -> Block:
    attend = layers.affine(*(f"attention.attention.{part}" for part in ("query", "key", "value")))
    return Block(
        attend.after(layers.affine("norm1")),
        layers.affine("attention.output.dense").scaled(layers.tensor("layer_scale1.lambda1")),
        layers.affine("mlp.fc1").after(layers.affine("norm2")),
        layers.affine("mlp.fc2").scaled(layers.tensor("layer_scale2.lambda1")),
    )


def _grid(picture: Picture, count: int = PATCHES) -> tuple[int, int]:
    aspect = min(max(picture.size[0] / picture.size[1], 1 / MAX_ELONGATION), MAX_ELONGATION)
    rows = round(math.sqrt(count / aspect))
    return rows, round(count / rows)


def _interpolation(old: int, new: int) -> np.ndarray:
    """(new, old): bicubic resizing along one axis, as a matrix."""
    return cv2.resize(np.eye(old, dtype=np.float32), (old, new), interpolation=cv2.INTER_CUBIC)


DINOV2 = Dinov2()
