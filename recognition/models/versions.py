from django.db import models

from recognition.models.collections import Collection


class ModelVersion(models.Model):
    """A whole trained model. Its files never change, and its row exists only once they are all there."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    folder = models.CharField(max_length=64, unique=True, editable=False)
    settings = models.JSONField()
    choices = models.JSONField(default=dict, blank=True, help_text="The settings that someone chose for it.")
    summary = models.JSONField(default=dict)
    image_count = models.PositiveIntegerField()
    class_count = models.PositiveIntegerField()
    size = models.PositiveBigIntegerField(help_text="In bytes.")
    duration = models.DurationField()
    automatic = models.BooleanField(default=False)
    held_back = models.TextField(blank=True, help_text="Why it did not become active by itself.")
    damage = models.TextField(blank=True, help_text="What is wrong with its files.")
    created_at = models.DateTimeField(auto_now_add=True)
    activated_at = models.DateTimeField(null=True, blank=True, help_text="When it last became active.")

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["collection", "number"], name="one_version_a_number")]

    def __str__(self) -> str:
        return f"Version {self.number}"

    def segment_folders(self) -> list[str]:
        return list(self.segments.order_by("pk").values_list("folder", flat=True))

    @property
    def stages_kept(self) -> list[str]:
        return [stage["title"] for stage in self.summary["stages"] if stage["kept"]]


class IndexSegment(models.Model):
    """The postings of images that joined the collection after a version was trained."""

    version = models.ForeignKey(ModelVersion, models.CASCADE, related_name="segments")
    folder = models.CharField(max_length=64, unique=True, editable=False)
    image_ids = models.JSONField()

    def __str__(self) -> str:
        return f"{len(self.image_ids)} images added to {self.version}"


class TrainingSet(models.Model):
    """What a version learned from. It is large, and so kept out of the version's own row."""

    version = models.OneToOneField(ModelVersion, models.CASCADE, related_name="training_set")
    images = models.JSONField(help_text="For each image: its id, its class and a checksum of its boxes.")
    background_class = models.BigIntegerField(null=True, blank=True)

    def __str__(self) -> str:
        return f"The images of {self.version}"


class TrainingState(models.Model):
    """What the workers last saw of a collection, so that they retrain only once its changes have paused."""

    collection = models.OneToOneField(Collection, models.CASCADE, related_name="training_state")
    versions_made = models.PositiveIntegerField(default=0, help_text="A number is never given twice.")
    revision = models.PositiveBigIntegerField(default=0)
    changed_at = models.DateTimeField(null=True, blank=True)
    waiting_since = models.DateTimeField(null=True, blank=True, help_text="The first change not yet weighed.")
    gains_tried = models.JSONField(
        default=list, blank=True, help_text="The networks and formats that a retrain was started for."
    )

    def __str__(self) -> str:
        return f"Training of {self.collection}"
