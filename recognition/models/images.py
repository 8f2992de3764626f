from typing import Self

from django.db import models

from recognition.models.collections import Collection, ImageClass


class ImageQuerySet(models.QuerySet["Image"]):
    def live(self) -> Self:
        return self.filter(trashed_at=None)

    def searchable(self) -> Self:
        """What training learns from and search finds: neither the trash nor the test set."""
        return self.live().filter(role=Image.Role.TRAIN)

    def ground_truth(self) -> Self:
        """What accuracy may be measured with: a model must not be tested on its own labels."""
        return self.filter(unconfirmed=False)


class Image(models.Model):
    class Role(models.TextChoices):
        TRAIN = "train", "Collection"
        TEST = "test", "Test set"

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="images")
    image_class = models.ForeignKey(
        ImageClass, models.SET_NULL, null=True, blank=True, related_name="images", verbose_name="class"
    )
    unconfirmed = models.BooleanField(
        default=False, db_default=False, help_text="The model gave its class, and nobody has confirmed it."
    )
    name = models.TextField(help_text="The file's name as imported.")
    path = models.TextField(blank=True, help_text="Its path inside the imported folder or zip.")
    content_hash = models.CharField(max_length=64, db_index=True, help_text="SHA-256 of the file.")
    file_size = models.PositiveBigIntegerField(default=0)
    width = models.PositiveIntegerField(help_text="Of the upright picture.")
    height = models.PositiveIntegerField()
    role = models.CharField(max_length=5, choices=Role, default=Role.TRAIN)
    group = models.TextField(blank=True, help_text="Images of a group stay on one side of every split.")
    fingerprint = models.BinaryField(default=b"", help_text="Alike for resized or re-encoded copies.")
    source_path = models.TextField(blank=True, help_text="Where the file lies, if it was indexed in place.")
    source_mtime_ns = models.BigIntegerField(null=True, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    trashed_at = models.DateTimeField(null=True, blank=True)

    objects = ImageQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["collection", "trashed_at", "role", "image_class"]),
            # SQLite would otherwise look for a hash by reading the whole collection.
            models.Index(fields=["collection", "content_hash"]),
        ]

    def __str__(self) -> str:
        return self.name


class Box(models.Model):
    """Corners are fractions of the upright picture's width and height."""

    image = models.ForeignKey(Image, models.CASCADE, related_name="boxes")
    image_class = models.ForeignKey(ImageClass, models.CASCADE, related_name="boxes", verbose_name="class")
    x1 = models.FloatField()
    y1 = models.FloatField()
    x2 = models.FloatField()
    y2 = models.FloatField()

    class Meta:
        verbose_name_plural = "boxes"

    def __str__(self) -> str:
        return f"{self.image_class} in {self.image}"
