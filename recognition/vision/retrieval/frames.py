"""Packs a keypoint's frame into 32 bits, so that postings can be verified without their pictures."""

import math

import numpy as np

POSITIONS = 1 << 11
ANGLES = 1 << 6
SIZES = 1 << 4
SMALLEST_SIZE = 1 / 512
SIZES_PER_OCTAVE = 2


def pack(frames: np.ndarray) -> np.ndarray:
    """(n,) uint32 from the (n, 4) frames of `Features`."""
    x, y = np.clip(frames[:, :2].T * POSITIONS, 0, POSITIONS - 1).astype(np.uint32)
    octaves = np.log2(frames[:, 2] / SMALLEST_SIZE)
    size = np.clip(np.rint(octaves * SIZES_PER_OCTAVE), 0, SIZES - 1).astype(np.uint32)
    angle = (np.rint(frames[:, 3] * (ANGLES / math.tau)) % ANGLES).astype(np.uint32)
    return ((x * POSITIONS + y) * SIZES + size) * ANGLES + angle


def unpack(codes: np.ndarray) -> np.ndarray:
    rest, angle = np.divmod(codes, ANGLES)
    rest, size = np.divmod(rest, SIZES)
    x, y = np.divmod(rest, POSITIONS)
    columns = [
        (x + 0.5) / POSITIONS,
        (y + 0.5) / POSITIONS,
        SMALLEST_SIZE * np.exp2(size / SIZES_PER_OCTAVE),
        angle * (math.tau / ANGLES),
    ]
    return np.stack(columns, axis=1, dtype=np.float32)
