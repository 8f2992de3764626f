import uuid
from datetime import datetime, timedelta

from django.conf import settings
from django.db import models
from django.utils import timezone

from recognition.models.collections import Collection
from recognition.models.images import Image
from recognition.models.imports import BatchSearch
from recognition.models.results import SearchResult


def expiry() -> datetime:
    return timezone.now() + timedelta(days=settings.QUERY_DAYS)


class Query(models.Model):
    """A picture that someone searched with, and its latest result. Only they may see it."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="queries")
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, null=True, blank=True, related_name="queries"
    )
    similar_to = models.ForeignKey(
        Image, models.SET_NULL, null=True, blank=True, related_name="+", help_text="Left out of the answer."
    )
    batch = models.ForeignKey(
        BatchSearch,
        models.CASCADE,
        null=True,
        blank=True,
        related_name="queries",
        help_text="The batch search that it is part of.",
    )
    name = models.TextField(blank=True)
    content_hash = models.CharField(max_length=64, db_index=True)
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    options = models.JSONField(default=dict, blank=True)
    area = models.JSONField(null=True, blank=True, help_text="x1, y1, x2, y2 as shares of the picture.")
    answer = models.JSONField(default=dict)
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField(default=expiry, db_index=True)

    class Meta:
        ordering = ["-created_at"]
        verbose_name_plural = "queries"

    def __str__(self) -> str:
        return self.name or str(self.pk)

    def of_same_photo(self) -> models.QuerySet[Query]:
        """Its user's searches with this photo, or with parts of it, newest first."""
        return self.collection.queries.filter(
            user=self.user_id,
            content_hash=self.content_hash,
            similar_to=self.similar_to_id,
            expires_at__gt=timezone.now(),
        )

    def of_whole_photo(self) -> Query | None:
        return next((each for each in self.of_same_photo().defer("answer") if not each.area), None)

    @property
    def result(self) -> SearchResult:
        """A new copy of what the column `answer` holds."""
        return SearchResult.model_validate(self.answer)

    @result.setter
    def result(self, result: SearchResult) -> None:
        self.answer = {"format": result.format, **result.as_json()}
        self.width, self.height = result.size
        self.area = self.answer["area"]
