"""Makes any number of distinct pictures from a few real ones: warped crops, alone or in mosaics."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from recognition.pictures.decoding import decode

WIDTH, HEIGHT = 320, 240
PER_FOLDER = 1000


def generate(sources: Sequence[Path], count: int, folder: Path) -> list[Path]:
    """The nth picture depends on n alone, so a run that was stopped goes on where it was."""
    paths = [folder / f"{n // PER_FOLDER:03}" / f"distractor-{n:06}.jpg" for n in range(count)]
    missing = [n for n, path in enumerate(paths) if not path.exists()]
    pictures = [decode(path, 480).rgb for path in sources] if missing else []
    for n in tqdm(missing, "Making distractors", disable=None):
        paths[n].parent.mkdir(parents=True, exist_ok=True)
        draft = paths[n].with_suffix(".draft")
        bgr = _mosaic(pictures, np.random.default_rng(n))[..., ::-1]
        draft.write_bytes(cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes())
        draft.replace(paths[n])
    return paths


def _mosaic(pictures: Sequence[np.ndarray], rng: np.random.Generator) -> np.ndarray:
    rows, columns = rng.integers(1, 3, 2).tolist()
    size = WIDTH // columns, HEIGHT // rows
    tiles = [[_warped_crop(pictures, size, rng) for _ in range(columns)] for _ in range(rows)]
    return np.vstack([np.hstack(row) for row in tiles])


def _warped_crop(
    pictures: Sequence[np.ndarray], size: tuple[int, int], rng: np.random.Generator
) -> np.ndarray:
    rgb = pictures[int(rng.integers(len(pictures)))][:, :: rng.choice([1, -1])]
    square = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
    share = rng.uniform(0.35, 0.9)
    corners = (
        rng.uniform(0, 1 - share, 2) + share * (square + rng.uniform(-0.15, 0.15, (4, 2)))
    ) * rgb.shape[1::-1]
    warp = cv2.getPerspectiveTransform(corners.astype(np.float32), (square * size).astype(np.float32))
    return cv2.warpPerspective(rgb, warp, size, borderMode=cv2.BORDER_REFLECT)
