"""SURF's detector: maxima of the box-filter Hessian's determinant over position and scale."""

import numpy as np

from recognition.vision.kernel import kernel

OCTAVES = 4
LAYERS = 4
SIGMA_PER_FILTER_PIXEL = 1.2 / 9


def detect(integral: np.ndarray, threshold: float) -> np.ndarray:
    """(n, 4) float32 rows of x, y, scale and response, from an (h + 1, w + 1) int32 integral image."""
    height, width = integral.shape[0] - 1, integral.shape[1] - 1
    found = []
    for octave in range(OCTAVES):
        step = max(1, 2**octave // 2)
        lobes = 2 ** (octave + 1) * np.arange(1, LAYERS + 1) + 1
        responses = np.zeros((LAYERS, -(-height // step), -(-width // step)), np.float32)
        for layer, lobe in enumerate(lobes):
            hessian(integral, lobe, step, responses[layer])
        found.append(maxima(responses, lobes, step, threshold))
    return np.concatenate(found)


@kernel
def hessian(integral: np.ndarray, lobe: int, step: int, out: np.ndarray) -> None:
    """Fills `out` at every `step`-th pixel where the filter, three lobes wide, fits in the picture."""
    height, width = integral.shape[0] - 1, integral.shape[1] - 1
    reach, half, across = 3 * lobe // 2, lobe // 2, lobe - 1
    count = width - 2 * reach
    if count <= 0:
        return
    per_area = np.float32(1 / (9 * lobe * lobe))
    first = -(-reach // step)
    line = np.empty(count, np.float32)
    band, weighted, crossed = np.empty((3, width + 1), np.int32)
    for row in range(first, (height - 1 - reach) // step + 1):
        y = row * step
        # Each filter is separable: combine rows of the integral image first, then columns.
        for x in range(width + 1):
            band[x] = integral[y + across + 1, x] - integral[y - across, x]
        for x in range(width + 1):
            middle = integral[y + half + 1, x] - integral[y - half, x]
            weighted[x] = integral[y + reach + 1, x] - integral[y - reach, x] - 3 * middle
        for x in range(width + 1):
            below = integral[y + lobe + 1, x] - integral[y + 1, x]
            crossed[x] = below - integral[y, x] + integral[y - lobe, x]
        # Slices, not offset indices: Numba vectorizes only indices that it knows are not negative.
        xx0, xx1, xx2, xx3 = band, band[lobe:], band[2 * lobe :], band[3 * lobe :]
        yy0, yy1 = weighted[reach - across :], weighted[reach + across + 1 :]
        xy0, xy1 = crossed[reach - lobe :], crossed[reach:]
        xy2, xy3 = crossed[reach + 1 :], crossed[reach + lobe + 1 :]
        for x in range(count):
            dxx = np.float32(np.int32(xx3[x] - xx0[x] - 3 * (xx2[x] - xx1[x]))) * per_area
            dyy = np.float32(np.int32(yy1[x] - yy0[x])) * per_area
            dxy = np.float32(np.int32(xy3[x] - xy2[x] - xy1[x] + xy0[x])) * per_area
            line[x] = dxx * dyy - np.float32(0.81) * dxy * dxy
        kept, target = line[first * step - reach :: step], out[row, first:]
        for x in range(len(kept)):
            target[x] = kept[x]


@kernel
def maxima(responses: np.ndarray, lobes: np.ndarray, step: int, threshold: float) -> np.ndarray:
    """The peaks of each 3×3×3 neighbourhood, moved to the top of a quadratic through it."""
    layers, rows, columns = responses.shape
    found = np.empty((rows * columns // 2, 4), np.float32)
    count = 0
    for layer in range(1, layers - 1):
        border = (3 * lobes[layer + 1] // 2) // step + 2
        for y in range(border, rows - border):
            above, line, below = responses[layer, y - 1], responses[layer, y], responses[layer, y + 1]
            for x in range(border, columns - border):
                rival = max(line[x - 1], line[x + 1], above[x], below[x], threshold)
                if line[x] <= rival:
                    continue
                cube = responses[layer - 1 : layer + 2, y - 1 : y + 2, x - 1 : x + 2]
                if not _peaks_in_the_middle(cube):
                    continue
                dx, dy, ds = peak_offset(cube)
                if max(abs(dx), abs(dy), abs(ds)) < 1:
                    size = 3 * (lobes[layer] + ds * (lobes[1] - lobes[0]))
                    found[count, 0], found[count, 1] = (x + dx) * step, (y + dy) * step
                    found[count, 2], found[count, 3] = size * SIGMA_PER_FILTER_PIXEL, line[x]
                    count += 1
    return found[:count].copy()


@kernel
def _peaks_in_the_middle(cube: np.ndarray) -> bool:
    for s in range(3):
        for y in range(3):
            for x in range(3):
                if cube[s, y, x] > cube[1, 1, 1]:
                    return False
    return True


@kernel
def peak_offset(cube: np.ndarray) -> tuple[float, float, float]:
    """Newton's step (x, y, layer) from the middle of `cube`, indexed [layer, y, x]."""
    twice = 2 * cube[1, 1, 1]
    gx = (cube[1, 1, 2] - cube[1, 1, 0]) / 2
    gy = (cube[1, 2, 1] - cube[1, 0, 1]) / 2
    gs = (cube[2, 1, 1] - cube[0, 1, 1]) / 2
    xx = cube[1, 1, 2] + cube[1, 1, 0] - twice
    yy = cube[1, 2, 1] + cube[1, 0, 1] - twice
    ss = cube[2, 1, 1] + cube[0, 1, 1] - twice
    xy = (cube[1, 2, 2] - cube[1, 2, 0] - cube[1, 0, 2] + cube[1, 0, 0]) / 4
    xs = (cube[2, 1, 2] - cube[2, 1, 0] - cube[0, 1, 2] + cube[0, 1, 0]) / 4
    ys = (cube[2, 2, 1] - cube[2, 0, 1] - cube[0, 2, 1] + cube[0, 0, 1]) / 4
    a, b, c = yy * ss - ys * ys, xs * ys - xy * ss, xy * ys - xs * yy
    d, e, f = xx * ss - xs * xs, xy * xs - xx * ys, xx * yy - xy * xy
    determinant = xx * a + xy * b + xs * c
    if determinant == 0:
        return 1.0, 1.0, 1.0
    scale = -1 / determinant
    return (
        scale * (a * gx + b * gy + c * gs),
        scale * (b * gx + d * gy + e * gs),
        scale * (c * gx + e * gy + f * gs),
    )
