"""Django's admin: every table at a glance. What must go through a use case is read-only here, or calls it."""

from django.contrib import admin

from recognition.admin import collections, curation, jobs, reports, teams, versions

__all__ = ["collections", "curation", "jobs", "reports", "teams", "versions"]

admin.site.site_header = admin.site.site_title = "Treesight"
admin.site.index_title = "Database admin"
