from django.conf import settings
from django.db import models


class Role(models.IntegerChoices):
    """Each role may do all that the ones below it may."""

    VIEWER = 1
    EDITOR = 2
    OWNER = 3


class Collection(models.Model):
    name = models.CharField(max_length=200)
    description = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    is_sample = models.BooleanField(default=False, editable=False)
    public_search = models.BooleanField(default=False, help_text="Anyone may search, without logging in.")
    background_class = models.ForeignKey(
        "ImageClass",
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="+",
        help_text="The class whose images show nothing of interest.",
    )
    active_version = models.ForeignKey(
        "ModelVersion", models.SET_NULL, null=True, blank=True, related_name="+"
    )
    pinned = models.BooleanField(
        default=False, help_text="Set by a rollback: automatic training leaves the active version alone."
    )
    training_settings = models.JSONField(
        default=dict, blank=True, help_text="Only the settings that differ from the defaults."
    )
    threshold = models.FloatField(
        null=True, blank=True, help_text="The confidence that a match needs. Empty: the trained one."
    )
    revision = models.PositiveBigIntegerField(default=0, editable=False)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def mark_changed(self) -> None:
        """Call with every change to images, labels or classes, so that the next search sees it."""
        Collection.objects.filter(pk=self.pk).update(revision=models.F("revision") + 1)


class Membership(models.Model):
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.PositiveSmallIntegerField(choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["collection", "user"], name="one_role_a_user")]

    def __str__(self) -> str:
        return f"{self.user}: {self.get_role_display()} of {self.collection}"


class ImageClass(models.Model):
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="classes")
    name = models.CharField(max_length=255)
    notes = models.TextField(blank=True)
    link = models.URLField(max_length=2000, blank=True)
    # Unconstrained, so that undoing can bring back a class whose cover has since been deleted for good.
    cover = models.ForeignKey(
        "Image",
        models.DO_NOTHING,
        null=True,
        blank=True,
        editable=False,
        db_constraint=False,
        db_index=False,
        related_name="+",
    )

    class Meta:
        ordering = ["name"]
        verbose_name = "class"
        verbose_name_plural = "classes"
        constraints = [models.UniqueConstraint(fields=["collection", "name"], name="one_class_a_name")]

    def __str__(self) -> str:
        return self.name
