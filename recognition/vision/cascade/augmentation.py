"""Augments a stored image to look like a hasty photo, for collections with no second photo to hold out."""

import cv2
import numpy as np

from recognition.pictures.picture import Picture

SIZE = (640, 480)


def augmented_copy(subject: Picture, surroundings: Picture, rng: np.random.Generator) -> Picture:
    """`subject`, tilted and badly lit, on a mirrored and enlarged part of `surroundings`."""
    rgb = _backdrop(surroundings, rng)
    subject = subject.within(round(min(SIZE) * rng.uniform(0.5, 1.2)))
    cv2.warpPerspective(subject.rgb, _pose(subject, rng), SIZE, rgb, borderMode=cv2.BORDER_TRANSPARENT)
    return Picture.of(_degraded(rgb, rng))


def _backdrop(picture: Picture, rng: np.random.Generator) -> np.ndarray:
    width, height = (max(1, side // 3) for side in picture.size)
    x, y = rng.integers(2 * width), rng.integers(2 * height)
    return cv2.resize(np.roll(picture.rgb, (-y, -x), (0, 1))[:height, width - 1 :: -1], SIZE)


def _pose(subject: Picture, rng: np.random.Generator) -> np.ndarray:
    square = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32)
    corners = square * np.array(subject.size, np.float32)
    turn = rng.normal(0, 0.3)
    rotation = np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]])
    zoom = max(1, 0.5 * min(SIZE) / max(subject.size))
    bent = (square - 0.5 + rng.uniform(-0.14, 0.14, (4, 2))) * subject.size * (rng.uniform(0.65, 1), 1)
    placed = zoom * bent @ rotation + np.multiply(SIZE, rng.uniform(0.35, 0.65, 2))
    return cv2.getPerspectiveTransform(corners, placed.astype(np.float32))


def _degraded(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    blurred = cv2.GaussianBlur(rgb, (0, 0), rng.uniform(0.6, 2.4)).astype(np.float32)
    lamp = rng.uniform(0.5, 1, (3, 3, 1)) * rng.uniform(0.8, 1.15, 3)
    glare = np.maximum(rng.normal(0, 45, (4, 5, 1)), 0).repeat(3, axis=2)
    lit = blurred * cv2.resize(lamp.astype(np.float32), SIZE) + cv2.resize(glare.astype(np.float32), SIZE)
    return np.clip(lit + 4 * rng.standard_normal((*rgb.shape[:2], 1), np.float32), 0, 255).astype(np.uint8)
