"""What people have told the suggestions, beyond labels. Classes go by id, so undoing finds them again."""

from django.db import models

from recognition.models.collections import Collection
from recognition.models.images import Image


class Rejection(models.Model):
    """Someone has said that the image is not of the class, which is then not suggested for it again."""

    image = models.ForeignKey(Image, models.CASCADE, related_name="rejections")
    class_id = models.BigIntegerField()

    def __str__(self) -> str:
        return f"Image {self.image_id} is not of class {self.class_id}"


class TypedName(models.Model):
    """Words by which a class is suggested, even before any image has it."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="typed_names")
    class_id = models.BigIntegerField()
    text = models.CharField(max_length=255)
    embedding = models.BinaryField(help_text="SigLIP 2's, as little-endian 32-bit floats.")

    def __str__(self) -> str:
        return self.text
