import io

import pytest

from recognition.models import Box, Collection, Image, ImageClass
from recognition.searching import queries
from tests.pictures import another_view, encoded, textured
from tests.views.conftest import as_owner  # noqa: F401


@pytest.fixture
def ids(collection):
    """The ids of the images whose names start with a text."""
    return lambda start="": list(
        collection.images.filter(name__startswith=start).values_list("pk", flat=True)
    )


@pytest.fixture
def state(db):
    """All that an editor can change."""

    def read():
        return {
            "images": list(Image.objects.order_by("pk").values()),
            "classes": list(ImageClass.objects.order_by("pk").values()),
            "boxes": list(Box.objects.order_by("pk").values()),
            "background": list(Collection.objects.values_list("background_class")),
        }

    return read


@pytest.fixture
def ask(trained, owner):
    """Searches with a new view of `textured(seed)`."""

    def search(seed, user=owner, **options):
        photo = io.BytesIO(encoded(another_view(textured(seed))))
        return queries.create(trained, user, photo, "photo.jpg", **options)

    return search
