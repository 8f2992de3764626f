"""The systems that Treesight is measured against. Each is built from images, and names a query's class."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps

SIDE = 640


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


class Dinov2:
    """facebook/dinov2-small as published, at 224 px in PyTorch, with exact cosine search by FAISS."""

    def __init__(self, images: Sequence[Path]) -> None:
        import faiss
        import torch
        from transformers import AutoModel

        torch.set_num_threads(1)
        torch.set_grad_enabled(False)
        self._tensor, self._model = (
            torch.from_numpy,
            AutoModel.from_pretrained("facebook/dinov2-small").eval(),
        )
        self._classes = [path.parent.name for path in images]
        self._index = faiss.IndexFlatIP(self._model.config.hidden_size)
        self._index.add(np.concatenate([self._embed(path) for path in images]))

    def _embed(self, path: Path) -> np.ndarray:
        pixels = np.asarray(upright(path, 224).resize((224, 224), Image.Resampling.BICUBIC)) / 255
        normalized = ((pixels - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)).astype(np.float32)
        vector = self._model(self._tensor(normalized.transpose(2, 0, 1)[None])).pooler_output.numpy()
        return np.asarray(vector / np.linalg.norm(vector))

    def __call__(self, query: Path) -> str:
        return self._classes[self._index.search(self._embed(query), 10)[1][0, 0]]
