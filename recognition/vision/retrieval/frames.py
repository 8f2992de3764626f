"""Packs a keypoint's frame into 32 bits, so that postings can be verified without their pictures."""

import math

import numpy as np

from recognition.vision.kernel import kernel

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


@kernel
def unpack(codes: np.ndarray) -> np.ndarray:
    frames = np.empty((len(codes), 4), np.float32)
    for n, code in enumerate(codes):
        rest, angle = divmod(code, ANGLES)
        rest, size = divmod(rest, SIZES)
        x, y = divmod(rest, POSITIONS)
        frames[n, 0], frames[n, 1] = (x + 0.5) / POSITIONS, (y + 0.5) / POSITIONS
        frames[n, 2] = SMALLEST_SIZE * 2 ** (size / SIZES_PER_OCTAVE)
        frames[n, 3] = angle * (math.tau / ANGLES)
    return frames
