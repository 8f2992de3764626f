from django.db import models

from recognition.models.collections import Collection


class ModelVersion(models.Model):
    """A whole trained model. Its files never change, and its row exists only once they are all there."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    folder = models.CharField(max_length=64, unique=True, editable=False)
    settings = models.JSONField()
    summary = models.JSONField(default=dict)
    image_count = models.PositiveIntegerField()
    class_count = models.PositiveIntegerField()
    size = models.PositiveBigIntegerField(help_text="In bytes.")
    duration = models.DurationField()
    automatic = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["collection", "number"], name="one_version_a_number")]

    def __str__(self) -> str:
        return f"Version {self.number}"


class IndexSegment(models.Model):
    """The postings of images that joined the collection after a version was trained."""

    version = models.ForeignKey(ModelVersion, models.CASCADE, related_name="segments")
    folder = models.CharField(max_length=64, unique=True, editable=False)
    image_ids = models.JSONField()

    def __str__(self) -> str:
        return f"{len(self.image_ids)} images added to {self.version}"
