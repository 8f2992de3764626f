"""Which of the pretrained networks this site uses, by descriptor name."""

from collections.abc import Collection

from django.conf import settings

from recognition.vision import WEIGHTS


def wanted() -> frozenset[str]:
    return frozenset() if settings.USE_LEARNED is False else frozenset(WEIGHTS)


def required() -> bool:
    return settings.USE_LEARNED is True


def usable() -> frozenset[str]:
    """Those that are turned on, and whose weights are on this machine."""
    return frozenset(name for name in wanted() if WEIGHTS[name].find())


def unavailable() -> frozenset[str]:
    """The stages that a search goes without. Where they are required, it fails instead."""
    return frozenset() if required() else frozenset(WEIGHTS) - usable()


def missing() -> frozenset[str]:
    return wanted() - usable()


def titles(names: Collection[str]) -> str:
    return " and ".join(weights.title for name, weights in WEIGHTS.items() if name in names)
