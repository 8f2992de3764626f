from django.conf import settings
from django.db import models

from recognition.models.collections import Collection, ImageClass
from recognition.models.queries import Query


class Change(models.Model):
    """One thing that an editor did, with what it takes to undo it."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="changes")
    destination = models.ForeignKey(
        Collection, models.SET_NULL, null=True, blank=True, related_name="+", help_text="Of moved images."
    )
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="changes"
    )
    summary = models.TextField()
    record = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)
    undone_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.summary


class MergedClass(models.Model):
    """Leads whatever still has the id of a merged class to the class that took it in."""

    former_id = models.BigIntegerField(db_index=True)
    into = models.ForeignKey(ImageClass, models.CASCADE, related_name="merged")

    class Meta:
        verbose_name_plural = "merged classes"

    def __str__(self) -> str:
        return f"Class {self.former_id}"


class Offer(models.Model):
    """A query that its owner has marked right or wrong, and so shown to the collection's editors."""

    class State(models.TextChoices):
        WAITING = "waiting"
        ACCEPTED = "accepted"
        DECLINED = "declined"

    query = models.OneToOneField(Query, models.CASCADE, related_name="offer")
    was_right = models.BooleanField()
    answered = models.TextField(blank=True, help_text="What the search said. Empty for no match.")
    label = models.CharField(max_length=255, blank=True, help_text="The class that its owner says it shows.")
    class_id = models.BigIntegerField(null=True, blank=True, help_text="Of `label`, unless that is new.")
    area = models.JSONField(null=True, blank=True, help_text="The part that was searched.")
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return str(self.query)


class CopyScan(models.Model):
    """The sets of near-duplicates that were last found, as lists of image ids."""

    collection = models.OneToOneField(Collection, models.CASCADE, related_name="+")
    covers = models.CharField(max_length=50, help_text="Differs once images have come or gone for good.")
    sets = models.JSONField()
    compared = models.JSONField(default=list, help_text="The sets of look-alikes that these were found in.")

    def __str__(self) -> str:
        return f"{len(self.sets)} sets of copies"


class Dismissal(models.Model):
    """Images that look like copies, and that an editor wants all of."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="dismissals")
    image_ids = models.JSONField()

    def __str__(self) -> str:
        return f"{len(self.image_ids)} images kept"


class ReleasedFile(models.Model):
    """The file of an image that was deleted for good. It is freed unless another image has it too."""

    content_hash = models.CharField(max_length=64, primary_key=True)

    def __str__(self) -> str:
        return self.content_hash
