"""The text tower of SigLIP 2. Only training uses it, so it is loaded for one call and let go."""

from collections.abc import Sequence

import numpy as np

from recognition.vision.classify.vectors import unit
from recognition.vision.networks.session import open_session
from recognition.vision.networks.siglip import DEPTH, blocks
from recognition.vision.networks.transformer import Checkpoint, Transformer
from recognition.vision.networks.weights import TOKENIZER, WEIGHTS, cache_folder

LENGTH = 64


def embed_texts(texts: Sequence[str]) -> np.ndarray | None:
    """(texts, d), each of length 1. None without the weights or the tokenizer."""
    from tokenizers import Tokenizer, Truncation

    weights, vocabulary = WEIGHTS["siglip"].find(), TOKENIZER.find()
    if weights is None or vocabulary is None:
        return None
    tokenizer, checkpoint = Tokenizer.from_file(str(vocabulary)).compile(), Checkpoint(weights, "text_model.")
    positions = checkpoint.tensor("embeddings.position_embedding.weight")
    head = checkpoint.affine("head").after(checkpoint.affine("final_layer_norm"))

    def embedded(text: str) -> np.ndarray:
        ids = tokenizer.encode(text.lower(), truncation=Truncation(max_length=LENGTH)).ids
        return checkpoint.rows("embeddings.token_embedding.weight", ids) + positions

    session = open_session(
        f"{WEIGHTS['siglip'].sha256} text",
        cache_folder(),
        lambda: Transformer(blocks(checkpoint), "tanh", outputs=(DEPTH - 1,)),
        lambda: embedded("a carton of orange juice"),
    )
    return unit(np.stack([head(session(embedded(text))[0][-1]) for text in texts]))
