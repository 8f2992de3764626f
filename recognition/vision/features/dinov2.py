"""Runs facebook/dinov2-small. PyTorch is optional, so it is imported on first use."""

import math
import os
import threading
from functools import cache
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from PIL import Image

from recognition.vision.errors import ModelError
from recognition.vision.picture import Picture

NAME = "facebook/dinov2-small"
WIDTH = 384
PATCH = 14
PATCHES = 256
MAX_ELONGATION = 3
MEAN = np.array([0.485, 0.456, 0.406], np.float32)
DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)


class Tokens(NamedTuple):
    """`summary` is the class token, and `patches` is (rows, columns, `WIDTH`) over the uncropped picture."""

    summary: np.ndarray
    patches: np.ndarray


_loading = threading.Lock()
_seen: WeakKeyDictionary[Picture, Tokens] = WeakKeyDictionary()


def tokens(picture: Picture) -> Tokens:
    """One pass through the network serves retrieval, classification and localization."""
    if picture not in _seen:
        model, pixels = network(), _pixels(picture)
        import torch

        with torch.inference_mode():
            found = model(torch.from_numpy(pixels).to(model.device, model.dtype)).last_hidden_state[0]
        values = found.float().cpu().numpy()
        _seen[picture] = Tokens(values[0], values[1:].reshape(pixels.shape[2] // PATCH, -1, WIDTH))
    return _seen[picture]


def network() -> Any:
    with _loading:
        return _load(os.environ.get("TREESIGHT_LEARNED_MODEL") or NAME)


@cache
def _load(source: str) -> Any:
    try:
        import torch
        from transformers import Dinov2Model, logging
    except ImportError as error:
        raise ModelError(
            "The learned stage is not installed. Start with TREESIGHT_LEARNED=1 ./run."
        ) from error
    logging.disable_progress_bar()
    try:
        try:
            # Once it is downloaded, no start waits on the network.
            model = Dinov2Model.from_pretrained(source, local_files_only=True).eval()
        except OSError:
            model = Dinov2Model.from_pretrained(source).eval()
    except (OSError, ValueError) as error:
        raise ModelError(
            f"The learned model {source} could not be loaded. Allow this machine to reach Hugging Face, "
            "or set TREESIGHT_LEARNED_MODEL to a folder that holds the model."
        ) from error
    if model.config.hidden_size != WIDTH:
        raise ModelError(f"The model in {source} is not {NAME}.")
    torch.set_num_threads(1)
    if torch.cuda.is_available():
        return model.cuda()
    # Where the processor has it, bfloat16 takes half the time and gives all but the same vector.
    return model.bfloat16() if torch.cpu.get_capabilities().get("avx512_bf16") else model


def _pixels(picture: Picture) -> np.ndarray:
    aspect = min(max(picture.size[0] / picture.size[1], 1 / MAX_ELONGATION), MAX_ELONGATION)
    rows = round(math.sqrt(PATCHES / aspect))
    size = round(PATCHES / rows) * PATCH, rows * PATCH
    rgb = np.asarray(Image.fromarray(picture.rgb).resize(size, Image.Resampling.BICUBIC), np.float32)
    return ((rgb / 255 - MEAN) / DEVIATION).transpose(2, 0, 1)[None]
