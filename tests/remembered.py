"""Features and models that one test has made are handed to later tests, in every worker of the run."""

import hashlib
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from django.conf import settings as site

from recognition.storage import features
from recognition.vision import manifest, training
from recognition.vision.features.base import Features
from recognition.vision.picture import WORKING_SIDE


class Memory:
    """Stands in for the arithmetic alone: jobs, their steps, decoding and the feature cache all still run."""

    def __init__(self, folder):
        self.folder = folder
        self._extract_stored, self._build_part = features.extract_stored, training.build_part

    def stand_in(self, monkeypatch):
        monkeypatch.setattr(features, "extract_stored", self.extract_stored)
        monkeypatch.setattr(training, "build_part", self.build_part)

    def extract_stored(self, extractor, picture_at):
        # With the networks on, the same settings may mean real weights or a test's imitation.
        if site.USE_LEARNED:
            return self._extract_stored(extractor, picture_at)
        picture = picture_at(WORKING_SIDE)
        kept = self._place(extractor, picture.full_size, hashlib.sha256(picture.rgb.tobytes()).digest())
        if kept.exists():
            return Features.from_bytes(kept.read_bytes())
        made = self._extract_stored(extractor, picture_at)
        self._keep(kept, lambda draft: draft.write_bytes(made.to_bytes()))
        return made

    def build_part(self, name, corpus, settings, folder, progress):
        if site.USE_LEARNED or not isinstance(corpus.store, features.StoredImages):
            return self._build_part(name, corpus, settings, folder, progress)
        contents = [corpus.store.images[example.image_id].content_hash for example in corpus.examples]
        kept = self._place(list(corpus.examples), contents, corpus.background_class, settings)
        if not kept.exists():
            self._build_part(name, corpus, settings, folder, progress)
            if name == manifest.NAME:
                self._keep(kept, lambda draft: shutil.copytree(folder, draft))
        elif name == manifest.NAME:
            # Another worker may have finished this model while its first parts were being built here.
            shutil.rmtree(folder, ignore_errors=True)
            # Not links, since tests damage their models.
            shutil.copytree(kept, folder, copy_function=shutil.copyfile)
        return None

    def _place(self, *inputs):
        return self.folder / hashlib.sha256(repr(inputs).encode()).hexdigest()

    def _keep(self, place, write):
        with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
            write(draft := Path(scratch, "draft"))
            with suppress(OSError):  # another worker was first
                draft.rename(place)
