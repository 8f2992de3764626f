"""One photo that several models answer."""

from functools import cache

from recognition.pictures.picture import Picture
from recognition.pictures.usability import defect
from recognition.vision.answer import Answer
from recognition.vision.cascade.query import Query
from recognition.vision.recognizer import Recognizer
from recognition.vision.settings import SearchOptions


class SharedPhoto:
    """Models whose extractors have equal settings share their features."""

    def __init__(self, picture: Picture) -> None:
        self._picture, self._defect = picture, defect(picture)
        self._extract = cache(lambda extractor: extractor.extract(picture))

    def answer(self, recognizer: Recognizer, options: SearchOptions) -> Answer:
        if self._defect:
            return Answer(reason=self._defect)
        return recognizer.answer(Query(recognizer.index_view, lambda: self._picture, self._extract), options)
