"""The colours near a picture's middle. The networks make little of a green apple against a yellow one."""

from dataclasses import dataclass
from typing import ClassVar

import cv2
import numpy as np

from recognition.pictures.picture import Picture
from recognition.vision.classify.vectors import unit
from recognition.vision.features.base import Features, Layout, PlainEmbedder, centre_weights
from recognition.vision.studio import Cutout, is_studio

SIDE = 48
# Added to each channel, since the hue of a nearly black pixel is noise.
NEAR_BLACK = 8
# Chroma counts by its square root from about here on, which gives pale colours more of the bins.
PALE = 0.2
WHITE_QUANTILE = 0.95
# Red against green, yellow against blue, and the log of lightness as a share of the picture's white.
BINS = (16, 16, 3)
RANGES = np.array([(-0.9, 0.9), (-0.9, 1.2), (-1.7, 0.3)])
BLURS = (0.6, 0.6, 0.3)


@dataclass(frozen=True)
class Palette(PlainEmbedder):
    """The square root of a blurred histogram, which does not change with exposure."""

    focus: float = 0.22

    name: ClassVar[str] = "palette"
    title: ClassVar[str] = "Palette"
    cost: ClassVar[float] = 2
    layout: ClassVar[Layout] = "whole"

    def extract(self, picture: Picture) -> Features:
        rgb, weights = picture.rgb, centre_weights((SIDE, SIDE), self.focus)
        if is_studio(picture):
            rgb, opacity = Cutout.of(picture)
            weights *= _small(opacity) + np.float32(1)
        red, green, blue = np.log(_small(rgb).reshape(-1, 3).T + np.float32(NEAR_BLACK))
        chroma, lightness = np.stack([red - green, (red + green) / 2 - blue]), (red + green + blue) / 3
        chroma = np.sign(chroma) * (np.sqrt(np.abs(chroma) + PALE**2) - PALE)
        colours = np.column_stack([*chroma, lightness - np.quantile(lightness, WHITE_QUANTILE)])
        counts = np.histogramdd(colours.clip(*RANGES.T), BINS, RANGES.tolist(), weights=weights.ravel())[0]
        for bins, blur in zip(BINS, BLURS, strict=True):
            counts = np.tensordot(counts, _blurring(bins, blur), (0, 0))
        return Features.whole(np.rint(255 * np.sqrt(counts / counts.max())).astype(np.uint8), picture)

    def vector(self, features: Features) -> np.ndarray:
        return unit(features.descriptors[0].astype(np.float32))


def _small(pixels: np.ndarray) -> np.ndarray:
    return cv2.resize(pixels, (SIDE, SIDE), interpolation=cv2.INTER_AREA)


def _blurring(bins: int, deviation: float) -> np.ndarray:
    spread = np.exp(-np.square(np.subtract.outer(np.arange(bins), np.arange(bins)) / deviation) / 2)
    return spread / spread.sum(axis=1, keepdims=True)


PALETTE = Palette()
