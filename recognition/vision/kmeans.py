"""Flat k-means, for a vocabulary or for one node of a tree."""

import cv2
import numpy as np

POINTS_PER_CENTRE = 256


def kmeans(points: np.ndarray, k: int, seed: int, iterations: int = 10) -> np.ndarray:
    """Up to `k` distinct float32 centres of `points` (n, d); fewer if the points repeat or are few."""
    if len(points) > k * POINTS_PER_CENTRE:
        points = points[np.random.default_rng(seed).choice(len(points), k * POINTS_PER_CENTRE, replace=False)]
    centres = np.ascontiguousarray(points, dtype=np.float32)
    if len(centres) > k:
        cv2.setRNGSeed(seed)
        stop = (cv2.TERM_CRITERIA_MAX_ITER, iterations, 0)
        labels = np.empty((len(centres), 1), np.int32)
        centres = np.asarray(cv2.kmeans(centres, k, labels, stop, 1, cv2.KMEANS_PP_CENTERS)[2])
    first_seen = {centre.tobytes(): row for row, centre in enumerate(centres)}
    return centres[sorted(first_seen.values())]


def nearest_centre(points: np.ndarray, centres: np.ndarray, rows_at_once: int = 16_384) -> np.ndarray:
    """For each of `points` (n, d), the index of the closest of `centres` (k, d)."""
    half_norms = 0.5 * np.square(centres).sum(axis=1)
    nearest = np.empty(len(points), np.int32)
    for start in range(0, len(points), rows_at_once):
        rows = slice(start, start + rows_at_once)
        nearest[rows] = (points[rows].astype(np.float32) @ centres.T - half_norms).argmax(axis=1)
    return nearest
