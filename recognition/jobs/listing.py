"""The jobs that someone may see."""

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, QuerySet

from recognition.models import BatchSearch, Collection, Job


def jobs_in(collections: QuerySet[Collection], user: User) -> QuerySet[Job]:
    """A batch search is private to its sender."""
    private = BatchSearch.objects.filter(job=OuterRef("pk")).exclude(created_by=user)
    return Job.objects.filter(~Exists(private), collection__in=collections).select_related(
        "collection", "user"
    )
