"""DINOv2's summary of a whole picture. PyTorch is optional, so it is imported on first use."""

import math
import os
import threading
from dataclasses import dataclass, field
from functools import cache
from typing import Any, ClassVar

import numpy as np
from PIL import Image

from recognition.vision.errors import ModelError
from recognition.vision.features.base import Features, Layout
from recognition.vision.picture import Picture

DEFAULT_MODEL = "facebook/dinov2-small"
PATCH = 14
MAX_ELONGATION = 3
MEAN = np.array([0.485, 0.456, 0.406], np.float32)
DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)
ZERO = 128

_loading = threading.Lock()


@cache
def _network(name: str) -> Any:
    try:
        import torch
        from transformers import Dinov2Model
    except ImportError as error:
        raise ModelError(
            "The learned stage is not installed. Start with TREESIGHT_LEARNED=1 ./run."
        ) from error
    try:
        network = Dinov2Model.from_pretrained(name).eval()
    except (OSError, ValueError) as error:
        raise ModelError(
            f"The learned model {name} could not be loaded. Allow this machine to reach Hugging Face, "
            "or set TREESIGHT_LEARNED_MODEL to a folder that holds the model."
        ) from error
    torch.set_num_threads(1)
    if torch.cuda.is_available():
        return network.cuda()
    # Where the processor has it, bfloat16 takes half the time and gives all but the same vector.
    return network.bfloat16() if torch.cpu.get_capabilities().get("avx512_bf16") else network


@dataclass(frozen=True)
class Learned:
    """The class token, as bytes around `ZERO`, of the uncropped picture cut into about `patches` patches."""

    model: str = field(default_factory=lambda: os.environ.get("TREESIGHT_LEARNED_MODEL") or DEFAULT_MODEL)
    patches: int = 256

    name: ClassVar[str] = "learned"
    title: ClassVar[str] = "DINOv2"
    cost: ClassVar[float] = 160
    layout: ClassVar[Layout] = "whole"

    def extract(self, picture: Picture) -> Features:
        with _loading:
            network = _network(self.model)
        import torch

        with torch.inference_mode():
            pixels = torch.from_numpy(self._pixels(picture)).to(network.device, network.dtype)
            token = network(pixels).pooler_output[0].float().cpu().numpy()
        return Features.whole(np.rint(ZERO + token * (127 / np.abs(token).max())).astype(np.uint8), picture)

    def _pixels(self, picture: Picture) -> np.ndarray:
        aspect = min(max(picture.size[0] / picture.size[1], 1 / MAX_ELONGATION), MAX_ELONGATION)
        rows = round(math.sqrt(self.patches / aspect))
        size = round(self.patches / rows) * PATCH, rows * PATCH
        rgb = np.asarray(Image.fromarray(picture.rgb).resize(size, Image.Resampling.BICUBIC), np.float32)
        return ((rgb / 255 - MEAN) / DEVIATION).transpose(2, 0, 1)[None]


EXTRACTOR = Learned()
