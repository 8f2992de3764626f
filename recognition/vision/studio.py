"""Studio pictures, which show a thing on a plain backdrop, and synthetic scenes made from them.

People search a catalogue with photos from its shelves and bins. Synthetic scenes show a network what changes
between the two, so that it can look past that.
"""

import math
import zlib
from dataclasses import dataclass
from typing import Literal, NamedTuple

import cv2
import numpy as np

from recognition.pictures.picture import Picture
from recognition.vision.features.swatches import SWATCHES

PLAIN_LEVELS = 3
PLAIN_SHARE = 0.5
CUT_LEVELS = 15
SIDE = 320
HEAPED = 45


def are_studio(swatches: np.ndarray) -> np.ndarray:
    """For (n, cells × cells × 3) colour copies, whether half of the border has one flat colour."""
    cells = math.isqrt(swatches.shape[1] // 3)
    border = swatches.reshape(len(swatches), -1, 3)[:, _border((cells, cells)).ravel()].astype(np.int16)
    apart = np.abs(border - np.median(border, axis=1, keepdims=True).astype(np.int16)).max(axis=2)
    return (apart <= PLAIN_LEVELS).mean(axis=1) >= PLAIN_SHARE


def is_studio(picture: Picture) -> bool:
    return bool(are_studio(SWATCHES.extract(picture).descriptors)[0])


def _border(shape: tuple[int, ...]) -> np.ndarray:
    border = np.ones(shape, bool)
    border[1:-1, 1:-1] = False
    return border


class Cutout(NamedTuple):
    """The thing, cropped to its bounds. `opacity` is 255 on it and 0 on the backdrop."""

    rgb: np.ndarray
    opacity: np.ndarray

    @classmethod
    def of(cls, picture: Picture) -> Cutout:
        rgb = picture.within(SIDE).rgb
        backdrop = np.median(rgb[_border(rgb.shape[:2])], axis=0)
        plain = np.pad(cv2.inRange(rgb, backdrop - CUT_LEVELS, backdrop + CUT_LEVELS), 1, constant_values=255)
        regions = cv2.connectedComponents(plain)[1]
        # The closing mends a white packet, which the backdrop seeps into.
        thing = np.pad((regions != regions[0, 0]).astype(np.uint8) * 255, 7)
        thing = cv2.morphologyEx(thing, cv2.MORPH_CLOSE, np.ones((15, 15), np.uint8))[8:-8, 8:-8]
        thing = cv2.erode(thing, np.ones((3, 3), np.uint8))
        x, y, width, height = cv2.boundingRect(thing)
        if not width:
            return cls(rgb, np.full_like(thing, 255))
        return cls(*(np.ascontiguousarray(each[y : y + height, x : x + width]) for each in (rgb, thing)))

    def paste(self, scene: np.ndarray, at: np.ndarray, length: float, degrees: float, light: float) -> None:
        height, width = self.opacity.shape
        pose = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, length * SIDE / max(width, height))
        pose[:, 2] += at * SIDE - (width / 2, height / 2)
        opacity = cv2.warpAffine(self.opacity, pose, (SIDE, SIDE)) / np.float32(255)
        scene *= 1 - cv2.blur(opacity, (15, 15))[..., None] / 2
        scene += opacity[..., None] * (
            cv2.warpAffine(self.rgb, pose, (SIDE, SIDE)) * np.float32(light) - scene
        )


@dataclass(frozen=True)
class SyntheticScene:
    """A rendering: the thing alone before clutter, or a heap of it. One picture always gives one scene."""

    name: Literal["alone", "heap"]

    def render(self, picture: Picture) -> Picture:
        cutout = Cutout.of(picture)
        rng = np.random.default_rng(zlib.crc32(cutout.rgb.tobytes() + self.name.encode()))
        scene = _heap(cutout, rng) if self.name == "heap" else _alone(cutout, rng)
        shade = cv2.resize(rng.uniform(0.65, 1, (3, 3)), (SIDE, SIDE))[..., None]
        lit = scene * shade * rng.uniform((1, 0.88, 0.72), 1) + rng.normal(0, 2, (SIDE, SIDE, 1))
        return Picture.of(lit.clip(0, 255).astype(np.uint8))


SYNTHETIC_SCENES = SyntheticScene("alone"), SyntheticScene("heap")


def _heap(cutout: Cutout, rng: np.random.Generator) -> np.ndarray:
    scene = np.full((SIDE, SIDE, 3), 40, np.float32)
    length = rng.uniform(0.22, 0.32) * math.sqrt(max(cutout.opacity.shape) / min(cutout.opacity.shape))
    for light in np.linspace(0.6, 1, HEAPED):
        cutout.paste(scene, rng.uniform(0, 1, 2), length * rng.uniform(0.9, 1.1), rng.normal(0, 50), light)
    return scene


def _alone(cutout: Cutout, rng: np.random.Generator) -> np.ndarray:
    scene = np.full((SIDE, SIDE, 3), rng.uniform(40, 200), np.float32)
    tilt = rng.normal(0, 15)
    for size in np.geomspace(SIDE, SIDE / 12, 60):
        block = rng.uniform(0, SIDE, 2).tolist(), (size * rng.uniform(0.15, 1, 2)).tolist(), tilt
        colour = (rng.uniform(30, 220) + rng.normal(0, 25, 3)).tolist()
        cv2.fillConvexPoly(scene, cv2.boxPoints(block).astype(np.int32), colour)
    cv2.GaussianBlur(scene, (0, 0), 2, dst=scene)
    cutout.paste(scene, rng.uniform(0.42, 0.58, 2), rng.uniform(0.6, 0.85), rng.normal(0, 12), 1)
    return scene
