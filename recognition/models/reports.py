from django.db import models

from recognition.models.collections import Collection, ImageClass
from recognition.models.images import Image
from recognition.models.jobs import Job
from recognition.models.versions import ModelVersion


class Source(models.TextChoices):
    HELD_OUT = "held_out", "Held-out photos"
    TEST_SET = "test_set", "The test set"
    FOLDER = "folder", "A folder of queries"
    NONE = "none", "Nothing to test on"


class Report(models.Model):
    """How one version did. The figures here repeat `findings`, so that lists need not load it."""

    Source = Source

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="reports")
    version = models.ForeignKey(ModelVersion, models.CASCADE, related_name="reports")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, blank=True, related_name="+")
    source = models.CharField(max_length=10, choices=Source)
    thorough = models.BooleanField(default=False, help_text="Asked for, not the short one after a training.")
    queries = models.PositiveIntegerField(default=0)
    top1 = models.FloatField(null=True, blank=True)
    low = models.FloatField(null=True, blank=True)
    high = models.FloatField(null=True, blank=True)
    why_not = models.TextField(blank=True, help_text="Why there is no figure.")
    findings = models.JSONField(editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Report {self.pk}"


class Study(models.Model):
    """One of the papers' experiments, run on a collection."""

    class Kind(models.TextChoices):
        TREES = "trees", "Scorings and schemes"
        CURVES = "curves", "Learning curves"

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="studies")
    version = models.ForeignKey(ModelVersion, models.SET_NULL, null=True, blank=True, related_name="+")
    kind = models.CharField(max_length=10, choices=Kind)
    figures = models.JSONField(editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]
        verbose_name_plural = "studies"

    def __str__(self) -> str:
        return self.get_kind_display()


class ConfirmedLabel(models.Model):
    """Someone looked at a doubted label and kept it, so that reports doubt it no more."""

    image = models.OneToOneField(Image, models.CASCADE, related_name="confirmed_label")
    image_class = models.ForeignKey(ImageClass, models.CASCADE, related_name="+", verbose_name="class")

    def __str__(self) -> str:
        return f"{self.image} is {self.image_class}"


class DistinctClasses(models.Model):
    """Someone said that two look-alike classes are different things. `first` has the lower id."""

    first = models.ForeignKey(ImageClass, models.CASCADE, related_name="+")
    second = models.ForeignKey(ImageClass, models.CASCADE, related_name="+")

    class Meta:
        verbose_name_plural = "distinct classes"
        constraints = [models.UniqueConstraint(fields=["first", "second"], name="distinct_classes_once")]

    def __str__(self) -> str:
        return f"{self.first} is not {self.second}"
