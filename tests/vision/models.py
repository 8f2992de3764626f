"""Small models, trained in memory on generated pictures."""

import numpy as np

from recognition.pictures.picture import Picture
from recognition.vision import training
from recognition.vision.corpus import Corpus, Example
from recognition.vision.features.stored import MemoryStore
from recognition.vision.model import Model
from recognition.vision.recognizer import Recognizer
from recognition.vision.settings import TrainingSettings


def picture_of(image):
    return Picture.of(np.asarray(image.convert("RGB")))


def corpus_of(labelled, background_class=None):
    """`labelled` maps each image id to its class id and its PIL picture."""
    examples = [Example(image_id, class_id, image_id) for image_id, (class_id, _) in labelled.items()]
    pictures = {image_id: picture_of(image) for image_id, (_, image) in labelled.items()}
    return Corpus(examples, MemoryStore(pictures), background_class)


def classes_of(corpus):
    return {example.image_id: example.class_id for example in corpus.examples}


def trained(corpus, folder, **settings):
    training.train(corpus, TrainingSettings(**settings), folder, lambda share: None)
    return Recognizer.of(Model.load(folder), classes_of(corpus), background_class=corpus.background_class)
