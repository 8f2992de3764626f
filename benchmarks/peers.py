"""The systems that Treesight is measured against. Each is built from images, and names a query's class."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from recognition.pictures.picture import Picture
from recognition.system import runtime
from recognition.vision.classify.vectors import unit
from recognition.vision.networks.dinov2 import DINOV2, Tokens
from recognition.vision.networks.graph import serialized
from recognition.vision.networks.network import Network
from recognition.vision.networks.session import CPU, Session
from recognition.vision.networks.siglip import SIGLIP

SIDE, NETWORK_SIDE = 640, 224


def upright(path: Path, side: int) -> Image.Image:
    """Peers get the same quick JPEG decoding as Treesight."""
    image = Image.open(path)
    image.draft(None, (side, side))
    return ImageOps.exif_transpose(image).convert("RGB")


class Colmap:
    """Its own SIFT, at most 2,000 features, and a vocabulary of 4,096 words from 10 iterations."""

    def __init__(self, images: Sequence[Path]) -> None:
        import pycolmap

        options = pycolmap.FeatureExtractionOptions()
        options.num_threads, options.sift.max_num_features = 1, 2000
        self._extractor = pycolmap.FeatureExtractor.create(options, pycolmap.Device.cpu)
        features = [self._extract(path) for path in images]
        everything = np.concatenate([descriptors.data for _, descriptors in features])
        kind = pycolmap.VisualIndex
        self._index = kind.create(128, 64)
        building = kind.BuildOptions(num_visual_words=4096, num_iterations=10, num_rounds=1, num_threads=1)
        self._index.build(
            building, pycolmap.FeatureDescriptorsFloat(pycolmap.FeatureExtractorType.SIFT, everything)
        )
        for number, (keypoints, descriptors) in enumerate(features):
            self._index.add(kind.IndexOptions(num_threads=1), number, keypoints, descriptors)
        self._index.prepare()
        self._options = kind.QueryOptions(max_num_images=10, num_threads=1)

    def _extract(self, path: Path) -> tuple[Any, Any]:
        image = upright(path, SIDE).convert("L")
        image.thumbnail((SIDE, SIDE))
        keypoints, descriptors = self._extractor.extract_from_uint8_array(np.asarray(image))
        return keypoints, descriptors.to_float()

    def __call__(self, query: Path) -> None:
        """pycolmap fills a copy of the result list, so the work can be timed but its answer not read."""
        self._index.query(self._options, self._extract(query)[1], [])


class Float32[Output]:
    """A network in float32 on ONNX Runtime, as photo servers run it, with exact cosine search."""

    def __init__(
        self, network: Network[Output], vector: Callable[[Output], np.ndarray], images: Sequence[Path]
    ) -> None:
        runtime.prepare()
        checkpoint = network.checkpoint()
        network.read_ends(checkpoint)
        self._network, self._vector = network, vector
        self._session = Session(serialized(network.transformer(checkpoint), eight_bit=False), CPU)
        self._classes = [path.parent.name for path in images]
        self._stored = np.stack([self._embed(path) for path in images])

    def _embed(self, path: Path) -> np.ndarray:
        picture = Picture.of(np.asarray(upright(path, NETWORK_SIDE)))
        outputs = self._session(self._network.embed(picture))
        return unit(self._vector(self._network.finish(picture, outputs)))

    def __call__(self, query: Path) -> str:
        return self._classes[int((self._stored @ self._embed(query)).argmax())]


def dinov2(images: Sequence[Path]) -> Float32[Tokens]:
    return Float32(DINOV2, lambda tokens: tokens.summary, images)


def siglip(images: Sequence[Path]) -> Float32[np.ndarray]:
    return Float32(SIGLIP, SIGLIP.pool, images)
