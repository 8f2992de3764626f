"""SURF's orientation and its 64 sums of Haar wavelet responses."""

import math

import numpy as np

from recognition.vision.kernel import kernel

ANGLE_BINS = 72
SECTOR_BINS = ANGLE_BINS // 6
SAMPLES = 24
SQUARE_SAMPLES = 9
SQUARE_STRIDE = 5


def _gaussian(offsets: np.ndarray, sigma: float) -> np.ndarray:
    return np.exp(-np.square(offsets) / (2 * sigma**2)).astype(np.float32)


DISC = np.array([(x, y) for y in range(-6, 7) for x in range(-6, 7) if x * x + y * y < 36], np.float32)
DISC_WEIGHTS = _gaussian(np.hypot(DISC[:, 0], DISC[:, 1]), 2.5)
# The 4×4 squares overlap (Agrawal, Konolige and Blas, 2008), so no sample jumps from one to the next.
SAMPLE_WEIGHTS = _gaussian(np.arange(SQUARE_SAMPLES) - 4, 2.5)
SQUARE_WEIGHTS = _gaussian(np.arange(4) - 1.5, 1.5)


@kernel
def haar(integral: np.ndarray, x: float, y: float, half: int) -> tuple[np.float32, np.float32]:
    """Right minus left and lower minus upper half of the square around the pixel corner nearest (x, y)."""
    column, row = int(x + 1), int(y + 1)
    if min(column, row) < half or column + half >= integral.shape[1] or row + half >= integral.shape[0]:
        return np.float32(0), np.float32(0)
    left, middle, right = np.uint32(column - half), np.uint32(column), np.uint32(column + half)
    top, centre, bottom = np.uint32(row - half), np.uint32(row), np.uint32(row + half)
    falling = integral[bottom, right] - integral[top, left]
    rising = integral[bottom, left] - integral[top, right]
    dx = falling + rising - 2 * (integral[bottom, middle] - integral[top, middle])
    dy = falling - rising - 2 * (integral[centre, right] - integral[centre, left])
    return np.float32(dx), np.float32(dy)


@kernel
def orient(integral: np.ndarray, points: np.ndarray) -> np.ndarray:
    """For each (x, y, scale), the direction of the 60° sector whose responses sum to the longest vector."""
    angles = np.empty(len(points), np.float32)
    bins = np.empty((ANGLE_BINS, 2), np.float32)
    for n in range(len(points)):
        x, y, scale = points[n, 0], points[n, 1], points[n, 2]
        half = max(1, int(2 * scale + 0.5))
        bins[:] = 0
        for k in range(len(DISC)):
            dx, dy = haar(integral, x + DISC[k, 0] * scale, y + DISC[k, 1] * scale, half)
            slot = int((math.atan2(dy, dx) / math.tau + 1) * ANGLE_BINS) % ANGLE_BINS
            bins[slot, 0] += dx * DISC_WEIGHTS[k]
            bins[slot, 1] += dy * DISC_WEIGHTS[k]
        sum_x, sum_y = bins[:SECTOR_BINS, 0].sum(), bins[:SECTOR_BINS, 1].sum()
        best_x, best_y = sum_x, sum_y
        for start in range(ANGLE_BINS - 1):
            entering = (start + SECTOR_BINS) % ANGLE_BINS
            sum_x += bins[entering, 0] - bins[start, 0]
            sum_y += bins[entering, 1] - bins[start, 1]
            if sum_x * sum_x + sum_y * sum_y > best_x * best_x + best_y * best_y:
                best_x, best_y = sum_x, sum_y
        angles[n] = math.atan2(best_y, best_x) % math.tau
    return angles


@kernel
def describe(integral: np.ndarray, points: np.ndarray, angles: np.ndarray) -> np.ndarray:
    """(n, 64): Σdx, Σdy, Σ|dx| and Σ|dy| in each of 4×4 squares, along each point's own axes."""
    sums = np.zeros((len(points), 4, 16), np.float32)
    line = np.empty((2, SAMPLES), np.float32)
    strips = np.empty((SAMPLES, 16), np.float32)
    for n in range(len(points)):
        x, y, scale = points[n, 0], points[n, 1], points[n, 2]
        cos, sin = np.cos(angles[n]), np.sin(angles[n])
        half = max(1, int(scale + 0.5))
        for row in range(SAMPLES):
            v = (row - (SAMPLES - 1) / 2) * scale
            for column in range(SAMPLES):
                u = (column - (SAMPLES - 1) / 2) * scale
                dx, dy = haar(integral, x + u * cos - v * sin, y + u * sin + v * cos, half)
                line[0, column], line[1, column] = dx * cos + dy * sin, dy * cos - dx * sin
            _pool_row(line, strips[row])
        for square in range(4):
            for k in range(SQUARE_SAMPLES):
                weight = SAMPLE_WEIGHTS[k] * SQUARE_WEIGHTS[square]
                for value in range(16):
                    sums[n, square, value] += weight * strips[square * SQUARE_STRIDE + k, value]
    return sums.reshape(len(points), 64)


@kernel
def _pool_row(line: np.ndarray, out: np.ndarray) -> None:
    for square in range(4):
        for axis in range(2):
            signed = unsigned = np.float32(0)
            for k in range(SQUARE_SAMPLES):
                response = SAMPLE_WEIGHTS[k] * line[axis, square * SQUARE_STRIDE + k]
                signed += response
                unsigned += abs(response)
            out[4 * square + axis] = signed * SQUARE_WEIGHTS[square]
            out[4 * square + axis + 2] = unsigned * SQUARE_WEIGHTS[square]
