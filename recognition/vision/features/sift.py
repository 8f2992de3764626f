"""OpenCV's SIFT, as RootSIFT (Arandjelović and Zisserman, 2012)."""

from dataclasses import dataclass
from typing import ClassVar

import cv2
import numpy as np

from recognition.vision.features.base import Features, Layout, root_bytes
from recognition.vision.picture import Picture

# OpenCV doubles the picture first and halves positions after, which leaves them a quarter pixel off.
UPSCALING_SHIFT = 0.25


@dataclass(frozen=True)
class Sift:
    """The contrast threshold is low, so that the budget decides and plain objects still get points."""

    side: int = 480
    budget: int = 1000
    contrast: float = 0.01

    name: ClassVar[str] = "sift"
    layout: ClassVar[Layout] = "keypoints"

    def extract(self, picture: Picture) -> Features:
        picture = picture.within(self.side)
        sift = cv2.SIFT.create(nfeatures=self.budget, contrastThreshold=self.contrast)
        points, descriptors = sift.detectAndCompute(picture.grey, None)
        frames = np.array([(*point.pt, point.size, point.angle) for point in points]).reshape(-1, 4)
        frames[:, :2] -= UPSCALING_SHIFT
        frames[:, 3] = np.radians(frames[:, 3])
        return Features.from_pixels(
            frames, root_bytes(descriptors if points else np.empty((0, 128))), picture.size
        )
