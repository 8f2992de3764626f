"""Tells resized and re-encoded copies of a picture from other pictures, however alike.

A fingerprint is a tiny, softened version of the picture. Unlike a hash of a few bits, it can be compared
cell by cell, so that two products that differ in one label or in colour alone are not taken for copies.
"""

from collections.abc import Hashable, Sequence

import cv2
import numpy as np
import scipy  # its parts load on first use, which spares most commands a quarter of a second

from recognition.pictures.picture import Picture

VERSION = 1
GREY_SIDE, COLOUR_SIDE = 32, 12
LAYOUT = np.dtype(
    [
        ("version", "u1"),
        ("log_aspect", "<f2"),
        ("grey", "u1", (GREY_SIDE, GREY_SIDE)),
        ("colour", "u1", (COLOUR_SIDE, COLOUR_SIDE, 2)),
    ]
)

# How far copies may differ: in the worst cell and on average, in levels of 255, and in shape.
WORST_GREY, MEAN_GREY, WORST_COLOUR, ASPECT = 7, 3.0, 8, 0.03
# Careless resizing moves edges, so a cell may also differ by this share of the contrast around it.
EDGE_SLACK = 0.15
# Dark or faint pictures, as from a microscope, differ by little. Under this range of grey, copies must too.
FULL_RANGE, STRICTEST = 128, 0.3
FREQUENCIES = 4
NEIGHBOURS = 8
CHUNK = 2048


def fingerprint(picture: Picture) -> bytes:
    fine = cv2.resize(picture.rgb, (3 * GREY_SIDE, 3 * GREY_SIDE), interpolation=cv2.INTER_AREA)
    # Softening hides the fraction of a pixel by which resizing moves sharp edges.
    soft = cv2.cvtColor(cv2.GaussianBlur(fine, (0, 0), 1.0), cv2.COLOR_RGB2YCrCb)
    grey = cv2.resize(soft[..., 0], (GREY_SIDE, GREY_SIDE), interpolation=cv2.INTER_AREA)
    colour = cv2.resize(soft[..., 1:], (COLOUR_SIDE, COLOUR_SIDE), interpolation=cv2.INTER_AREA)
    width, height = picture.full_size
    return np.array((VERSION, np.log(width / height), grey, colour), dtype=LAYOUT).tobytes()


def are_copies(first: bytes, second: bytes) -> bool:
    return _is_current(first) and _is_current(second) and bool(_alike(_unpack([first]), _unpack([second]))[0])


def group_copies(
    fingerprints: Sequence[bytes], groups: Sequence[Hashable | None] | None = None
) -> np.ndarray:
    """A group number for each picture, shared by copies and by pictures with one non-empty entry in `groups`.

    A fingerprint that is empty, or of another version, is a copy of nothing.
    """
    identical = _links_to_first([bytes(each) if _is_current(each) else None for each in fingerprints])
    distinct = np.unique(identical[:, 0])
    copies = distinct[_copy_links(_unpack([fingerprints[index] for index in distinct]))]
    return _components(len(fingerprints), np.concatenate([identical, copies, _links_to_first(groups or ())]))


def _links_to_first(values: Sequence[Hashable | None]) -> np.ndarray:
    """For each non-empty value, the position where it first occurs and its own."""
    first: dict[Hashable, int] = {}
    pairs = [(first.setdefault(value, index), index) for index, value in enumerate(values) if value]
    return np.array(pairs, dtype=np.intp).reshape(-1, 2)


def _is_current(value: bytes) -> bool:
    return len(value) == LAYOUT.itemsize and bytes(value[:1]) == bytes([VERSION])


def _unpack(fingerprints: Sequence[bytes]) -> np.ndarray:
    return np.frombuffer(b"".join(fingerprints), dtype=LAYOUT)


def _copy_links(prints: np.ndarray) -> np.ndarray:
    """(n, 2) pairs of copies, enough of them to connect each set of copies."""
    links = np.empty((0, 2), dtype=np.intp)
    if len(prints) < 2:
        return links
    keys = np.concatenate([_keys(prints[start : start + CHUNK]) for start in range(0, len(prints), CHUNK)])
    asking = leaders = np.arange(len(prints))
    # Many copies of one picture fill each other's neighbour lists, so a set that grew asks again as one.
    while len(found := _near_copies(prints, keys, asking, leaders)):
        links = np.concatenate([links, found])
        numbers = _components(len(prints), links)
        leaders = np.unique(numbers, return_index=True)[1]
        asking = leaders[np.unique(numbers[found[:, 0]])]
    return links


def _keys(prints: np.ndarray) -> np.ndarray:
    """The grey cells' lowest frequencies and the mean colour, in levels: short enough for a k-d tree."""
    basis = scipy.fft.dct(np.eye(GREY_SIDE, dtype=np.float32), norm="ortho", axis=0)[:FREQUENCIES]
    coarse = basis @ prints["grey"].astype(np.float32) @ basis.T / GREY_SIDE
    return np.hstack([coarse.reshape(len(prints), -1), prints["colour"].mean(axis=(1, 2))])


def _near_copies(prints: np.ndarray, keys: np.ndarray, asking: np.ndarray, among: np.ndarray) -> np.ndarray:
    _, nearest = scipy.spatial.KDTree(keys[among]).query(
        keys[asking], k=NEIGHBOURS, eps=1, distance_upper_bound=6
    )
    rows, columns = np.nonzero(nearest < len(among))
    pairs = np.column_stack([asking[rows], among[nearest[rows, columns]]])
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    chunks = np.array_split(pairs, len(pairs) // CHUNK + 1)
    return np.concatenate([chunk[_alike(prints[chunk[:, 0]], prints[chunk[:, 1]])] for chunk in chunks])


def _alike(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    grey = np.abs(first["grey"].astype(np.int16) - second["grey"])
    colour = np.abs(first["colour"].astype(np.int16) - second["colour"])
    slack = EDGE_SLACK * np.minimum(_contrast(first["grey"]), _contrast(second["grey"])).astype(np.float32)
    ranges = np.maximum(np.ptp(first["grey"], axis=(1, 2)), np.ptp(second["grey"], axis=(1, 2)))
    leeway = np.clip(ranges / FULL_RANGE, STRICTEST, 1)
    return (
        (np.abs(first["log_aspect"] - second["log_aspect"]) <= ASPECT)
        & ((grey - slack).max(axis=(1, 2)) <= WORST_GREY * leeway)
        & (grey.mean(axis=(1, 2)) <= MEAN_GREY)
        & (colour.max(axis=(1, 2, 3)) <= WORST_COLOUR)
    )


def _contrast(grey: np.ndarray) -> np.ndarray:
    """Each cell's largest difference from the four beside it."""
    cells = np.pad(grey.astype(np.int16), ((0, 0), (1, 1), (1, 1)), mode="edge")
    down, across = np.abs(np.diff(cells[:, :, 1:-1], axis=1)), np.abs(np.diff(cells[:, 1:-1], axis=2))
    return np.maximum(np.maximum(down[:, 1:], down[:, :-1]), np.maximum(across[..., 1:], across[..., :-1]))


def _components(count: int, links: np.ndarray) -> np.ndarray:
    graph = scipy.sparse.coo_array(
        (np.ones(len(links), dtype=bool), (links[:, 0], links[:, 1])), shape=(count, count)
    )
    return scipy.sparse.csgraph.connected_components(graph, directed=False)[1]
