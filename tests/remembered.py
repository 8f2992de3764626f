"""Features and models that one test has made are handed to later tests, in every worker of the run."""

import hashlib
import pickle
import shutil
import tempfile
from collections import defaultdict
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from recognition import networks
from recognition.pictures.picture import WORKING_SIDE
from recognition.storage import features
from recognition.training import steps
from recognition.vision import manifest, training
from recognition.vision.features.base import Features


class WatchedStore:
    """Notes which features training asks for, since asking is what puts some of them in the site's cache."""

    def __init__(self, store, asked):
        self._store, self._asked = store, asked

    def features(self, *given, **named):
        self._asked.add((given, tuple(named.items())))
        return self._store.features(*given, **named)

    def __getattr__(self, name):
        return getattr(self._store, name)


class Memory:
    """Stands in for the arithmetic alone: jobs, their steps, decoding and the feature cache all still run."""

    def __init__(self, folder):
        self.folder = folder
        self._extract_stored, self._build_part = features.extract_stored, training.build_part
        self._asked = defaultdict(set)

    def stand_in(self, monkeypatch):
        monkeypatch.setattr(features, "extract_stored", self.extract_stored)
        monkeypatch.setattr(training, "build_part", self.build_part)
        monkeypatch.setattr(steps, "build_part", self.build_part)

    def extract_stored(self, extractor, picture_at, *options):
        # With the networks on, the same settings may mean real weights or a test's imitation.
        if networks.wanted():
            return self._extract_stored(extractor, picture_at, *options)
        picture = picture_at(WORKING_SIDE)
        pixels = hashlib.sha256(picture.rgb.tobytes()).digest()
        kept = self._place(extractor, options, picture.full_size, pixels)
        if kept.exists():
            return Features.from_bytes(kept.read_bytes())
        made = self._extract_stored(extractor, picture_at, *options)
        with self._writing(kept) as draft:
            draft.write_bytes(made.to_bytes())
        return made

    def build_part(self, name, corpus, settings, folder, progress):
        store = corpus.store
        if networks.wanted() or not isinstance(store, features.StoredImages):
            self._build_part(name, corpus, settings, folder, progress)
            return
        contents = [store.images[example.image_id].content_hash for example in corpus.examples]
        kept = self._place(replace(corpus, store=None), contents, settings)
        if not kept.exists():
            watched = replace(corpus, store=WatchedStore(store, self._asked[kept]))
            self._build_part(name, watched, settings, folder, progress)
            if name == manifest.NAME:
                with self._writing(kept) as draft:
                    shutil.copytree(folder, draft / "model")
                    (draft / "asked").write_bytes(pickle.dumps(self._asked.pop(kept)))
        elif name == manifest.NAME:
            # Another worker may have finished this model while its first parts were being built here.
            shutil.rmtree(folder, ignore_errors=True)
            # Not links, since tests damage their models.
            shutil.copytree(kept / "model", folder, copy_function=shutil.copyfile)
            for given, named in pickle.loads((kept / "asked").read_bytes()):
                store.features(*given, **dict(named))

    def _place(self, *inputs):
        return self.folder / hashlib.sha256(repr(inputs).encode()).hexdigest()

    @contextmanager
    def _writing(self, place):
        with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
            yield (draft := Path(scratch, "draft"))
            with suppress(OSError):  # another worker was first
                draft.rename(place)
