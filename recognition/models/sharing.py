from django.db import models

from recognition.models.collections import Collection
from recognition.models.queries import Query


class SharedLink(models.Model):
    """Shows one search to the members of its collection. Deleting the row revokes it."""

    query = models.OneToOneField(Query, models.CASCADE, related_name="shared_link")
    # Kept as it is, so that its maker can copy it again: without a membership it opens nothing.
    key = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Shared link {self.pk}"


class Website(models.Model):
    """Another site, whose pages may frame a collection's public search or call it."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="websites")
    origin = models.CharField(max_length=300, help_text="As browsers write it, such as https://example.com.")

    class Meta:
        ordering = ["origin"]
        constraints = [models.UniqueConstraint(fields=["collection", "origin"], name="one_website_an_origin")]

    def __str__(self) -> str:
        return self.origin
