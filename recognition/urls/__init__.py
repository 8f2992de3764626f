"""The site's pages, a module for each area."""

from django.urls import include, path

AREAS = [
    "accounts",
    "collections",
    "curation",
    "history",
    "media",
    "reports",
    "search",
    "teams",
    "uploads",
    "versions",
]

urlpatterns = [path("", include(f"recognition.urls.{area}")) for area in AREAS]
