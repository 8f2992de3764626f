"""Addresses that are handed to other people."""

from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse

LOOPBACK = ("localhost", "127.0.0.1", "::1")


def shared_url(request: HttpRequest, name: str, *args: object) -> str:
    return absolute_url(request, reverse(name, args=args))


def absolute_url(request: HttpRequest, path: str) -> str:
    """By the site's own address where it has one, since the sender may be browsing as "localhost"."""
    return settings.SITE_URL + path if settings.SITE_URL else request.build_absolute_uri(path)


def is_local(url: str) -> bool:
    return urlsplit(url).hostname in LOOPBACK
