from django.db import models
from django.db.models import Q

from recognition.models.collections import Collection, ImageClass
from recognition.models.images import Image


class RecordField(models.Model):
    """Something that a collection records about its classes and images, such as a price."""

    class Type(models.TextChoices):
        TEXT = "text"
        NUMBER = "number"
        MONEY = "money"
        DATE = "date"
        LINK = "link"

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="fields")
    name = models.CharField(max_length=255)
    type = models.CharField(max_length=6, choices=Type, default=Type.TEXT)
    public = models.BooleanField(default=False, help_text="Shown to people who are not members.")
    is_title = models.BooleanField(default=False, help_text="Its values name the classes and images.")
    is_barcode = models.BooleanField(default=False)
    decimal_comma = models.BooleanField(default=False, help_text="1,299 is a little over one.")
    day_first = models.BooleanField(default=True, help_text="03/04/2026 is in April.")

    class Meta:
        ordering = ["pk"]
        verbose_name = "field"
        constraints = [
            models.UniqueConstraint(fields=["collection", "name"], name="one_field_a_name"),
            models.UniqueConstraint(
                fields=["collection"], condition=Q(is_title=True), name="one_title_field"
            ),
        ]

    def __str__(self) -> str:
        return self.name


class FieldValue(models.Model):
    """Of a class or of an image. An image inherits its class's value unless it has its own."""

    field = models.ForeignKey(RecordField, models.CASCADE, related_name="values", db_index=False)
    image_class = models.ForeignKey(
        ImageClass, models.CASCADE, null=True, blank=True, related_name="field_values", db_index=False
    )
    image = models.ForeignKey(
        Image, models.CASCADE, null=True, blank=True, related_name="field_values", db_index=False
    )
    text = models.TextField(help_text="As it was written.")
    number = models.FloatField(null=True, blank=True, help_text="Read from the text, to filter and sort by.")
    date = models.DateField(null=True, blank=True, help_text="Read from the text, to filter and sort by.")

    class Meta:
        indexes = [models.Index(fields=["field", "number"]), models.Index(fields=["field", "date"])]
        constraints = [
            models.UniqueConstraint(fields=["image_class", "field"], name="one_value_a_class"),
            models.UniqueConstraint(fields=["image", "field"], name="one_value_an_image"),
            models.CheckConstraint(
                condition=Q(image_class__isnull=True) ^ Q(image__isnull=True), name="value_has_one_owner"
            ),
        ]

    def __str__(self) -> str:
        return self.text
