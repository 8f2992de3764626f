"""OpenCV's SIFT, as RootSIFT (Arandjelović and Zisserman, 2012)."""

from dataclasses import dataclass
from typing import ClassVar

import cv2
import numpy as np

from recognition.pictures.picture import Picture
from recognition.vision.features.base import Features, Layout, root_bytes

# OpenCV doubles the picture first and halves positions after, which leaves them a quarter pixel off.
UPSCALING_SHIFT = 0.25


@dataclass(frozen=True)
class Sift:
    """The contrast threshold is low, so that the budget decides and plain objects still get points.

    Less blur than the usual 1.6 finds the same detail in a smaller picture, which is quicker.
    """

    side: int = 432
    budget: int = 900
    stored_budget: int = 700
    contrast: float = 0.01
    sigma: float = 1.3

    name: ClassVar[str] = "sift"
    title: ClassVar[str] = "SIFT"
    cost: ClassVar[float] = 50
    layout: ClassVar[Layout] = "keypoints"

    def extract(self, picture: Picture) -> Features:
        grey = picture.grey_at(self.side)
        sift = cv2.SIFT.create(nfeatures=self.budget, contrastThreshold=self.contrast, sigma=self.sigma)
        points, descriptors = sift.detectAndCompute(grey, None)
        rows = np.array([(*point.pt, point.size, point.angle, point.response) for point in points]).reshape(
            -1, 5
        )
        order = np.argsort(-rows[:, 4], kind="stable")[: self.budget]
        frames = rows[order, :4] * (1, 1, 1, np.pi / 180) - (UPSCALING_SHIFT, UPSCALING_SHIFT, 0, 0)
        histograms = descriptors[order] if points else np.empty((0, 128))
        return Features.from_pixels(frames, root_bytes(histograms), (grey.shape[1], grey.shape[0]))

    def mirrored(self, features: Features) -> Features:
        """What the picture's mirror image would give, without looking at it again."""
        x, y, size, angle = features.frames.T
        frames = np.column_stack([features.extent[0] - x, y, size, (np.pi - angle) % (2 * np.pi)])
        cells = features.descriptors.reshape(-1, 4, 4, 8)[:, ::-1, :, -np.arange(8)]
        return Features(frames, cells.reshape(-1, 128), features.extent)


EXTRACTOR = Sift()
