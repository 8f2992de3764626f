"""Which of the pretrained networks this site uses, by descriptor name."""

from django.conf import settings

from recognition.vision.networks.weights import WEIGHTS


def wanted() -> bool:
    return settings.USE_LEARNED is not False


def required() -> bool:
    return settings.USE_LEARNED is True


def usable() -> frozenset[str]:
    """Those that are turned on, and whose weights are on this machine."""
    return frozenset(name for name, weights in WEIGHTS.items() if wanted() and weights.find())
