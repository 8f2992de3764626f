"""What a collection records about its classes and images: fields, titles and covers."""

from recognition.records.reading import (
    as_extra,
    class_titles,
    covers,
    fields,
    image_titles,
    images_with,
    of_classes,
    of_image,
    of_images,
    prefetched,
    title_of_class,
    value_of_image,
)
from recognition.records.writing import parse

__all__ = [
    "as_extra",
    "class_titles",
    "covers",
    "fields",
    "image_titles",
    "images_with",
    "of_classes",
    "of_image",
    "of_images",
    "parse",
    "prefetched",
    "title_of_class",
    "value_of_image",
]
