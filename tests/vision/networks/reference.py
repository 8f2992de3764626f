"""What the publishers' own code gives for a few inputs.

To write it again, with PyTorch and Transformers in an environment of their own:

    python -m tests.vision.networks.reference
"""

from pathlib import Path

import numpy as np

from tests.pictures import textured

FILE = Path(__file__).with_suffix(".npz")
# Whole patches, so that DINOv2's pictures need no resizing. The second has its positions interpolated.
PICTURES = [textured(0, (224, 224)), textured(1, (364, 140))]
TEXTS = ["a carton of orange juice", "Crème brûlée 2"]
CORNER = 1, 2
"""The row and column of the one patch that is stored, which shows that patches keep their places."""


def of_dinov2(source="facebook/dinov2-small"):
    from transformers import AutoImageProcessor, AutoModel

    model = AutoModel.from_pretrained(source)
    prepare = AutoImageProcessor.from_pretrained(source, do_resize=False, do_center_crop=False)
    for picture in PICTURES:
        output = model(**prepare(picture, return_tensors="pt"), output_hidden_states=True)
        last, earlier = output.last_hidden_state[0], model.layernorm(output.hidden_states[-2][0])
        place = 1 + CORNER[0] * (picture.width // 14) + CORNER[1]
        yield [last[0].numpy(), last[place].numpy(), earlier[1:].mean(0).numpy()]


def of_siglip(source="google/siglip2-base-patch16-224"):
    from transformers import AutoModel, AutoProcessor

    model, prepare = AutoModel.from_pretrained(source), AutoProcessor.from_pretrained(source)
    texts = [text.lower() for text in TEXTS]
    inputs = prepare(images=PICTURES, text=texts, padding="max_length", max_length=64, return_tensors="pt")
    output = model(**inputs)
    return {"siglip": output.image_embeds.numpy(), "texts": output.text_embeds.numpy()}


if __name__ == "__main__":
    import torch

    with torch.inference_mode():
        values = {"dinov2": list(of_dinov2()), **of_siglip()}
    np.savez_compressed(FILE, **{name: np.array(value, np.float16) for name, value in values.items()})
