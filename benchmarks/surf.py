"""Times our SURF beside others on views of planes, and counts the matches that their homographies confirm.

    python -m benchmarks.surf AFFINE_SET [--opencv-python PYTHON]

OpenCV's SURF was last in a wheel at 3.4.2, so it needs a Python of its own with that release.
"""

import argparse
import subprocess
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

from benchmarks.contenders import Contender, race
from recognition.pictures.decoding import decode
from recognition.system import runtime
from recognition.vision.features.surf import Surf

POINTS, RATIO, PIXELS = 2000, 0.8, 4
SURF = Surf(side=4096, budget=POINTS)
OPENCV = """
import sys, time, cv2
cv2.setNumThreads(1)
surf, seconds = cv2.xfeatures2d.SURF_create(100), 0
for path in sys.argv[2:]:
    started = time.perf_counter()
    grey = cv2.imread(path, 0)
    surf.compute(grey, sorted(surf.detect(grey), key=lambda point: -point.response)[: int(sys.argv[1])])
    seconds += time.perf_counter() - started
print(1000 * seconds / len(sys.argv[2:]))
"""


def ours() -> Callable[[Path], int]:
    runtime.prepare()
    return lambda path: len(SURF.extract(decode(path, SURF.side)))


def mahotas() -> Callable[[Path], int]:
    from mahotas.features.surf import surf

    return lambda path: len(surf(decode(path, SURF.side).grey, max_points=POINTS))


def matches(first: Path, second: Path, homography: np.ndarray) -> tuple[int, int]:
    """How many matches are right, and how many there are."""
    pictures = [decode(path, SURF.side) for path in (first, second)]
    found = [SURF.extract(picture) for picture in pictures]
    nearest = cv2.BFMatcher().knnMatch(found[0].descriptors, found[1].descriptors, 2)
    pairs = np.array([(m.queryIdx, m.trainIdx) for m, n in nearest if m.distance < RATIO * n.distance]).T
    here, there = (
        features.frames[rows, :2] * max(picture.size) - 0.5
        for features, rows, picture in zip(found, pairs, pictures, strict=True)
    )
    errors = np.linalg.norm(cv2.perspectiveTransform(here[None], homography)[0] - there, axis=1)
    return int((errors < PIXELS).sum()), len(errors)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("set", type=Path)
    parser.add_argument("--opencv-python", type=Path)
    options = parser.parse_args()
    views, counts = sorted(options.set.glob("test/*/*")), np.zeros(2, int)
    for view in views:
        homography = np.loadtxt(options.set / "homographies" / f"{view.parent.name}-1to{view.stem}.txt")
        counts += matches(next(options.set.glob(f"train/{view.parent.name}/*")), view, homography)
    print(f"{counts[0]:,} right matches of {counts[1]:,} ({counts[0] / counts[1]:.3f})")
    results = race({"Treesight": Contender(ours), "mahotas": Contender(mahotas)}, views)
    own = results["Treesight"].milliseconds
    for name, result in results.items():
        print(
            f"{name}: {result.milliseconds:.0f} ms ({result.milliseconds / own:.1f}×),",
            f"{np.mean(result.answers):.0f} points",
        )
    if options.opencv_python:
        milliseconds = float(
            subprocess.check_output([options.opencv_python, "-c", OPENCV, str(POINTS), *views])
        )
        print(f"OpenCV: {milliseconds:.0f} ms ({milliseconds / own:.1f}×)")


if __name__ == "__main__":
    main()
