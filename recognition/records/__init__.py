"""What a collection records about its classes and images: fields, titles and covers."""

from recognition.records.reading import (
    as_extra,
    class_titles,
    cover_of_class,
    covers,
    fields,
    image_titles,
    images_with,
    of_classes,
    of_image,
    of_images,
    prefetch,
    prefetched,
    title_in,
    title_of_class,
    titled,
    value_of_image,
)
from recognition.records.writing import fits, parse

__all__ = [
    "as_extra",
    "class_titles",
    "cover_of_class",
    "covers",
    "fields",
    "fits",
    "image_titles",
    "images_with",
    "of_classes",
    "of_image",
    "of_images",
    "parse",
    "prefetch",
    "prefetched",
    "title_in",
    "title_of_class",
    "titled",
    "value_of_image",
]
