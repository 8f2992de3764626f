"""The text tower of SigLIP 2, which reads many languages."""

import threading
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from recognition.vision.classify.vectors import unit
from recognition.vision.networks.session import open_session
from recognition.vision.networks.siglip import DEPTH, blocks
from recognition.vision.networks.transformer import Checkpoint, Transformer
from recognition.vision.networks.weights import TOKENIZER, WEIGHTS, cache_folder

LENGTH = 64


class TextTower:
    """Any thread may call it."""

    def __init__(self, weights: Path, vocabulary: Path) -> None:
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(str(vocabulary)).compile()
        self._checkpoint = checkpoint = Checkpoint(weights, "text_model.")
        self._positions = checkpoint.tensor("embeddings.position_embedding.weight")
        self._head = checkpoint.affine("head").after(checkpoint.affine("final_layer_norm"))
        self._session = open_session(
            f"{WEIGHTS['siglip'].sha256} text",
            cache_folder(),
            lambda: Transformer(blocks(checkpoint), "tanh", outputs=(DEPTH - 1,)),
            lambda: self._tokens("a carton of orange juice"),
        )

    @classmethod
    def open(cls) -> TextTower | None:
        """None without the weights or the tokenizer."""
        weights, vocabulary = WEIGHTS["siglip"].find(), TOKENIZER.find()
        return cls(weights, vocabulary) if weights and vocabulary else None

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        """(texts, d), each of length 1."""
        return unit(np.stack([self._head(self._session(self._tokens(text))[0][-1]) for text in texts]))

    def _tokens(self, text: str) -> np.ndarray:
        from tokenizers import Truncation

        ids = self._tokenizer.encode(text.lower(), truncation=Truncation(max_length=LENGTH)).ids
        return self._checkpoint.rows("embeddings.token_embedding.weight", ids) + self._positions


_loading = threading.Lock()
_resident: TextTower | None = None


def resident_tower() -> TextTower | None:
    """Loads it on first use, and keeps it for the life of the process."""
    global _resident
    with _loading:
        _resident = _resident or TextTower.open()
        return _resident


def embed_texts(texts: Sequence[str]) -> np.ndarray | None:
    """(texts, d), comparable with SigLIP 2's embeddings of pictures. None without the network's files.

    A tower that is not in memory already is loaded for this call and let go.
    """
    tower = _resident or TextTower.open()
    return tower(texts) if tower else None
