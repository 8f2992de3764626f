"""How well words describe the indexed pictures, by SigLIP 2.

Some pictures lie near every text. So each one's cosine is lowered by how well it fits the everyday phrases
that suit it best (Chowdhury et al., Nearest Neighbor Normalization, 2024). That also lets the scores of
unlike collections be compared.
"""

import hashlib
import tempfile
import threading
from functools import cache, lru_cache
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np

from recognition.vision.classify.vectors import unit
from recognition.vision.features.base import ZERO
from recognition.vision.features.siglip import Siglip
from recognition.vision.networks.siglip_text import TextTower, resident_tower
from recognition.vision.networks.weights import WEIGHTS, cache_folder
from recognition.vision.recognizer import Recognizer
from recognition.vision.retrieval.vectors import Vectors

EVERYDAY = """
a photo, a picture of something, a close-up, an old black and white photograph, a blurred picture, a person,
a man, a woman, a child, a baby, a group of people, two people talking, a man at work, a woman walking
outdoors, children playing, a portrait of a smiling person, people playing a sport, someone sitting in a
room, a crowd at an event, a person jumping, an animal, a dog, a cat, a bird, a horse in a field, a fish, an
insect, animals running, a tree, a flower, a green leaf, a forest, a mountain, a beach, a river, snow in
winter, the sky at sunset, a garden with grass, rocks and stones, a city street, a building, a church, a
house, a bridge, a kitchen, a shop with shelves, a town at night, a car, a bicycle, a boat on the water, a
train, an aeroplane, a machine, a tool, a metal part, a phone or a computer, a piece of furniture, a lamp, a
toy, a piece of clothing, a pair of shoes, a bag, jewellery, a coin, a vase, a musical instrument, a product
on a white background, a bottle, a carton, a box with a label, a packet of food, fruit, vegetables, a meal
on a plate, a drink, a painting, a drawing, a sculpture, a book cover, a poster, a logo, a page of text, a
map, a diagram, a card, a pattern, a rough surface, something under a microscope, something red, something
blue, something green, something yellow, something black, something white
"""
NEAREST_PHRASES, CORRECTION = 4, 0.75
# Words that no picture shows seldom score as high as `MIN_BEST`.
MIN_BEST, MIN_SCORE, MAX_GAP = 0.03, 0.015, 0.055
BATCH = 4096

_levels: WeakKeyDictionary[Vectors, np.ndarray] = WeakKeyDictionary()
_reading = threading.Lock()


def word_scores(recognizer: Recognizer, text: str) -> np.ndarray | None:
    """A score for each row of the index view, masked or not. None if SigLIP 2 cannot be used."""
    if all(stage.name != Siglip.name for stage in recognizer.stages) or not (tower := resident_tower()):
        return None
    vector, indexes = _vector(tower, text), recognizer.index_view.indexes(Siglip.name)
    return np.concatenate([index.cosines(vector) - CORRECTION * _level(tower, index) for index in indexes])


def likely_shown(scores: np.ndarray) -> np.ndarray:
    """A mask of the pictures that are worth listing."""
    best = float(scores.max(initial=0))
    return (scores >= max(MIN_SCORE, best - MAX_GAP)) & (best >= MIN_BEST)


@lru_cache(maxsize=256)
def _vector(tower: TextTower, text: str) -> np.ndarray:
    """Further pages, filters and collections ask for the same words again."""
    vector: np.ndarray = tower([text])[0]
    return vector


def _level(tower: TextTower, index: Vectors) -> np.ndarray:
    """Each picture's mean cosine with its nearest everyday phrases."""
    if index not in _levels:
        with _reading:
            phrases = _everyday_vectors(tower)
        batches = (index.values[at : at + BATCH] for at in range(0, len(index.values), BATCH))
        cosines = (np.sort(unit(batch - np.float32(ZERO)) @ phrases.T) for batch in batches)
        _levels[index] = np.concatenate([each[:, -NEAREST_PHRASES:].mean(axis=1) for each in cosines])
    return _levels[index]


@cache
def _everyday_vectors(tower: TextTower) -> np.ndarray:
    """Reading the phrases takes seconds, so a machine does it once."""
    digest = hashlib.sha256((WEIGHTS["siglip"].sha256 + EVERYDAY).encode()).hexdigest()[:16]
    path = cache_folder() / "graphs" / f"phrases-{digest}.npy"
    if not path.exists():
        vectors = tower([" ".join(phrase.split()) for phrase in EVERYDAY.split(",")])
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as draft:
            np.save(draft, vectors)
        Path(draft.name).replace(path)
    loaded: np.ndarray = np.load(path)
    return loaded
