"""The site's settings for a process of its own, which is to download the small files."""

from recognition.vision.networks.weights import WEIGHTS
from searchsite.settings import *  # noqa: F403
from tests.networks.hub import SMALL

WEIGHTS.update(SMALL)
