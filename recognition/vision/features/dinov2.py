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
    """`summary` is the class token, and `patches` is (rows, columns, `WIDTH`) over the uncropped picture.

    `earlier_patches` are those of the last block but one.
    """

    summary: np.ndarray
    patches: np.ndarray
    earlier_patches: np.ndarray


_loading = threading.Lock()
_seen: WeakKeyDictionary[Picture, Tokens] = WeakKeyDictionary()


def tokens(picture: Picture) -> Tokens:
    """One pass through the network serves retrieval, classification and localization."""
    if picture not in _seen:
        model, pixels = network(), _pixels(picture)
        import torch

        with torch.inference_mode():
            output = model(torch.from_numpy(pixels).to(model.device, model.dtype), output_hidden_states=True)
            blocks = torch.cat([output.last_hidden_state, model.layernorm(output.hidden_states[-2])])
        values = blocks.float().cpu().numpy()
        _seen[picture] = Tokens(values[0, 0], *values[:, 1:].reshape(2, pixels.shape[2] // PATCH, -1, WIDTH))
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
    return _quickest_form(model)


def _quickest_form(model: Any) -> Any:
    """Each form gives all but the same vector, so machines of different makes can share a model."""
    import torch

    from recognition.vision import eight_bit

    if torch.cuda.is_available():
        return model.cuda()
    processor = torch.cpu.get_capabilities()
    if processor.get("avx512_bf16"):
        return model.bfloat16()
    if processor.get("avx2"):
        # Rounding the first block would add more error than all the others together.
        eight_bit.convert(model.encoder.layer[1:])
    return model


def _pixels(picture: Picture) -> np.ndarray:
    aspect = min(max(picture.size[0] / picture.size[1], 1 / MAX_ELONGATION), MAX_ELONGATION)
    rows = round(math.sqrt(PATCHES / aspect))
    size = round(PATCHES / rows) * PATCH, rows * PATCH
    rgb = np.asarray(Image.fromarray(picture.rgb).resize(size, Image.Resampling.BICUBIC), np.float32)
    return ((rgb / 255 - MEAN) / DEVIATION).transpose(2, 0, 1)[None]
