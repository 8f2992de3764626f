"""Finds the descriptors: every module of this package that names an `EXTRACTOR`."""

import pkgutil
from functools import cache
from importlib import import_module

from recognition.vision import features
from recognition.vision.features.base import Extractor

HEAD = ("sift", "surf")


@cache
def descriptors() -> dict[str, Extractor]:
    """By name, in the cascade's order: SIFT, SURF, then from cheap to costly."""
    modules = (
        import_module(f"{features.__name__}.{m.name}") for m in pkgutil.iter_modules(features.__path__)
    )
    found = {module.EXTRACTOR.name: module.EXTRACTOR for module in modules if hasattr(module, "EXTRACTOR")}
    order = [*HEAD, *sorted(found.keys() - HEAD, key=lambda name: (found[name].cost, name))]
    return {name: found[name] for name in order}
