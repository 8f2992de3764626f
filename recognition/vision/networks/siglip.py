"""The image tower of SigLIP 2 (Tschannen et al., 2025): good on products, print and logos."""

import numpy as np
from PIL import Image

from recognition.pictures.picture import Picture
from recognition.vision.networks.network import Network
from recognition.vision.networks.transformer import (
    EPSILON,
    HEAD_WIDTH,
    Affine,
    Block,
    Checkpoint,
    Transformer,
    patches_of,
)

WIDTH = 768
DEPTH = 12
PATCH = 16
GRID = 14
HEADS = WIDTH // HEAD_WIDTH


class Siglip(Network[np.ndarray]):
    """Gives (`GRID`², `WIDTH`) patches of the picture, squashed to a square. `pool` makes them one vector."""

    name = "siglip"
    prefix = "vision_model."

    def read_ends(self, checkpoint: Checkpoint) -> None:
        self._projection = checkpoint.affine("embeddings.patch_embedding")
        self._positions = checkpoint.tensor("embeddings.position_embedding.weight")
        self._gain = checkpoint.affine("post_layernorm")
        parts = (np.split(checkpoint.tensor(f"head.attention.in_proj_{part}"), 3) for part in Affine._fields)
        query, key, self._value = map(Affine, *parts, strict=True)
        # The head always asks the same question, so its query is folded into its keys.
        asked = query(checkpoint.tensor("head.probe").ravel()).reshape(HEADS, 1, HEAD_WIDTH)
        self._keys = (asked @ key.weight.reshape(HEADS, HEAD_WIDTH, WIDTH))[:, 0] / HEAD_WIDTH**0.5
        self._merge = checkpoint.affine("head.attention.out_proj")
        self._widen = checkpoint.affine("head.mlp.fc1").after(checkpoint.affine("head.layernorm"))
        self._narrow = checkpoint.affine("head.mlp.fc2")

    def transformer(self, checkpoint: Checkpoint) -> Transformer:
        return Transformer(blocks(checkpoint), "tanh", outputs=(DEPTH - 1,))

    def embed(self, picture: Picture) -> np.ndarray:
        resized = Image.fromarray(picture.rgb).resize((GRID * PATCH,) * 2, Image.Resampling.BILINEAR)
        return (
            self._projection(patches_of(np.asarray(resized, np.float32) / 127.5 - 1, PATCH)) + self._positions
        )

    def finish(self, picture: Picture, outputs: list[np.ndarray]) -> np.ndarray:
        return self._gain(outputs[0])

    def pool(self, patches: np.ndarray, emphasis: np.ndarray | float = 1.0) -> np.ndarray:
        """The network's attention head. `emphasis` multiplies the attention that each patch gets."""
        logits = self._keys @ patches.T
        attention = np.exp(logits - logits.max(axis=1, keepdims=True)) * emphasis
        means = (attention / attention.sum(axis=1, keepdims=True)).astype(np.float32) @ patches
        values = self._value.weight.reshape(HEADS, HEAD_WIDTH, WIDTH) @ means[:, :, None]
        pooled = self._merge(values.ravel() + self._value.bias)
        wide = self._widen((pooled - pooled.mean()) / np.sqrt(pooled.var() + EPSILON))
        return pooled + self._narrow(
            wide * (1 + np.tanh((2 / np.pi) ** 0.5 * (wide + 0.044715 * wide**3))) / 2
        )


def blocks(tower: Checkpoint) -> list[Block]:
    return [_block(tower.within(f"encoder.layers.{depth}.")) for depth in range(DEPTH)]


def _block(layers: Checkpoint) -> Block:
    return Block(
        layers.affine(*(f"self_attn.{part}_proj" for part in "qkv")).after(layers.affine("layer_norm1")),
        layers.affine("self_attn.out_proj"),
        layers.affine("mlp.fc1").after(layers.affine("layer_norm2")),
        layers.affine("mlp.fc2"),
    )


SIGLIP = Siglip()
