"""Rows of small training photos in one picture, which show the head what several small things look like."""

from collections.abc import Callable

import cv2
import numpy as np

from recognition.pictures.picture import Picture
from recognition.vision.localize.boxes import areas, crop, inside_border, placed_in, relative_to

WIDTH, HEIGHT = 448, 336
ROWS = (2, 4)
MIN_VISIBLE = 0.3


def mosaic(
    draw: Callable[[], tuple[Picture, np.ndarray]], rng: np.random.Generator
) -> tuple[Picture, np.ndarray]:
    """`draw` gives a random photo and its boxes. So does this."""
    rgb, placed = np.zeros((HEIGHT, WIDTH, 3), np.uint8), []
    edges = np.cumsum([0, *rng.uniform(0.6, 1, rng.integers(*ROWS))])
    edges = np.rint(edges / edges[-1] * HEIGHT).astype(int)
    for top, bottom in zip(edges[:-1].tolist(), edges[1:].tolist(), strict=True):
        left = -int(rng.integers(WIDTH // 16))
        while left < WIDTH:
            picture, boxes = draw()
            frame = inside_border(picture.grey)
            pixels = crop(picture.rgb, frame)
            width = int(np.clip((bottom - top) * pixels.shape[1] / pixels.shape[0], WIDTH // 8, WIDTH // 2))
            pixels = cv2.resize(pixels, (width, bottom - top), interpolation=cv2.INTER_AREA)
            rgb[top:bottom, max(left, 0) : left + width] = pixels[:, max(-left, 0) : WIDTH - left]
            cell = np.array([left, top, left + width, bottom]) / ((WIDTH, HEIGHT) * 2)
            placed.append(placed_in(cell, relative_to(boxes, frame).clip(0, 1)))
            left += width
    boxes = np.concatenate(placed)
    return Picture.of(rgb), boxes.clip(0, 1)[areas(boxes.clip(0, 1)) > MIN_VISIBLE * areas(boxes)]
