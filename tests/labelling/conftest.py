import pytest

from recognition.indexing import index_new_images
from tests.api.conftest import api, api_of  # noqa: F401
from tests.pictures import another_view, textured


@pytest.fixture
def loose(trained, add_image):
    """The ids of unlabelled images that came after the training, by what they show. A vase has no class."""
    ids = {
        name: [
            add_image(another_view(textured(seed), angle), name=f"{name}{angle}.jpg").pk
            for angle in (3, 5, 7)
        ]
        for name, seed in {"mug": 0, "book": 1, "vase": 5}.items()
    }
    index_new_images(trained)
    return ids


@pytest.fixture
def labels(trained):
    """The class of each of these images, with a question mark if it is unconfirmed."""

    def read(ids):
        images = trained.images.in_bulk(ids)
        return [f"{images[pk].image_class or ''}{'?' * images[pk].unconfirmed}" for pk in ids]

    return read
