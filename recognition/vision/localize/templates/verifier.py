"""The closer look at a window: Fisher vectors, which ask for a less rigid layout than a template."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from recognition.vision.classify.fisher import Channel
from recognition.vision.features.dense import DenseHog, DenseSift, resize
from recognition.vision.localize.boxes import crop

SIDE = 84
SIFT = DenseSift(area=SIDE**2, levels=2)
HOG = DenseHog(area=SIDE**2, levels=2)


def window_pixels(grey: np.ndarray, box: np.ndarray, mirrored: bool) -> np.ndarray:
    """Squared, so that a window says nothing of its size or shape."""
    return resize(crop(grey, box.clip(0, 1), mirrored), SIDE, SIDE)


@dataclass(frozen=True, eq=False)
class WindowEncoder:
    sift: Channel
    hog: Channel

    @classmethod
    def fit(cls, windows: Sequence[np.ndarray], rng: np.random.Generator) -> WindowEncoder:
        sift, hog = (
            np.concatenate([source.of_grey(w).descriptors for w in windows]) for source in (SIFT, HOG)
        )
        return cls(*(Channel.fit(part, depth=24, components=16, weight=0.5, rng=rng) for part in (sift, hog)))

    def encode(self, window: np.ndarray) -> np.ndarray:
        parts = self.sift.encode(SIFT.of_grey(window)), self.hog.encode(HOG.of_grey(window))
        return np.hstack(parts).ravel()
