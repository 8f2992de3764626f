from django.conf import settings
from django.db import models

from recognition.models.collections import Collection
from recognition.models.images import Image
from recognition.models.jobs import Job


class Upload(models.Model):
    """Files that were given to a collection, and the job that reads them: an `Import` or a `BatchSearch`."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="+")
    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    job = models.ForeignKey(Job, models.SET_NULL, null=True, blank=True, related_name="+")
    name = models.TextField()
    listing_hash = models.CharField(max_length=64, blank=True, help_text="Recognizes an upload that resumes.")
    continues = models.BigIntegerField(
        null=True, blank=True, help_text="The upload whose pieces it took over."
    )
    options = models.JSONField(default=dict, blank=True)
    question = models.JSONField(null=True, blank=True, help_text="What it waits to be told.")
    notes = models.JSONField(default=list, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    active_at = models.DateTimeField(auto_now=True)
    finished_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    @property
    def state(self) -> str:
        if self.finished_at:
            return "done"
        if self.job is None:
            return "receiving"
        if self.job.is_active:
            return "running"
        return "asking" if self.question else "failed"

    @property
    def folder(self) -> int:
        """The number under which its pieces are stored."""
        return self.continues or self.pk

    @property
    def error(self) -> str:
        if self.state != "failed":
            return ""
        return (self.job and self.job.error) or "It was cancelled."


class Import(Upload):
    """Adds its files to the collection. They may also come from a folder or zip on the server."""

    class Pause(models.TextChoices):
        """When it shows a preview, and waits."""

        NEVER = "never"
        IN_DOUBT = "in_doubt"
        WITH_LABELS = "with_labels"
        ALWAYS = "always"

    source = models.TextField(blank=True, help_text="The path on the server. Empty if the files were sent.")
    in_place = models.BooleanField(default=False, help_text="The files stay where they are.")
    is_reading = models.BooleanField(default=False, help_text="Stays set if a file crashes the process.")
    pause = models.CharField(max_length=12, choices=Pause, default=Pause.IN_DOUBT)
    preview = models.JSONField(null=True, blank=True, help_text="What it would do, while it waits.")
    undone_by = models.ForeignKey("Change", models.SET_NULL, null=True, blank=True, related_name="+")

    @property
    def is_undone(self) -> bool:
        return bool(self.undone_by and not self.undone_by.undone_at)

    @property
    def state(self) -> str:
        state = super().state
        return "failed" if self.source and state == "receiving" else state


class ImportEffects(models.Model):
    """What one batch of an import did, kept so that the import can be undone."""

    in_import = models.ForeignKey(Import, models.CASCADE, related_name="effects", verbose_name="import")
    record = models.JSONField()

    class Meta:
        verbose_name_plural = "import effects"

    def __str__(self) -> str:
        return f"Effects of {self.in_import}"


class BatchSearch(Upload):
    """Searches with its files. It is private to whoever sent them."""


class UploadedFile(models.Model):
    """A file that an unfinished upload has announced. `index` is its place in that list."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="announced")
    index = models.PositiveIntegerField()
    path = models.TextField()
    size = models.PositiveBigIntegerField()
    modified = models.BigIntegerField(default=0)
    shift = models.BigIntegerField(default=0, help_text="From `index` to the number that its pieces have.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["upload", "index"], name="one_file_an_index")]

    def __str__(self) -> str:
        return self.path

    @property
    def slot(self) -> int:
        return self.index + self.shift


class FileOutcome(models.TextChoices):
    ADDED = "added"
    UPDATED = "updated"
    DUPLICATE = "duplicate"
    CONFLICT = "conflict"
    SKIPPED = "skipped"
    FAILED = "failed", "Unreadable"
    REMOVED = "removed"
    USED = "used", "Read for labels"


class ImportFile(models.Model):
    """What became of one file, or of one line of a labels file."""

    in_import = models.ForeignKey(Import, models.CASCADE, related_name="files", verbose_name="import")
    path = models.TextField()
    outcome = models.CharField(max_length=10, choices=FileOutcome)
    reason = models.TextField(blank=True)
    label = models.TextField(blank=True, help_text="The class that it came with.")
    class_id = models.BigIntegerField(null=True, blank=True, help_text="Of a conflict's `label`, unless new.")
    image = models.ForeignKey(Image, models.SET_NULL, null=True, blank=True, related_name="import_files")
    is_open = models.BooleanField(default=False, help_text="A conflict that nobody has decided yet.")

    class Meta:
        ordering = ["pk"]
        indexes = [
            models.Index(fields=["in_import", "outcome"], name="files_by_outcome"),
            models.Index(fields=["in_import"], condition=models.Q(is_open=True), name="open_conflicts"),
        ]

    def __str__(self) -> str:
        return self.path
