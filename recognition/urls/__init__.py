"""The site's pages, a module for each area."""

from django.urls import include, path

AREAS = [
    "accounts",
    "collections",
    "media",
    "search",
    "uploads",
]

urlpatterns = [path("", include(f"recognition.urls.{area}")) for area in AREAS]
