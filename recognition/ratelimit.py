"""Sliding-window rate limits. They count in the database, which is all that every site's processes share."""

import ipaddress
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.http import HttpRequest
from django.template.defaultfilters import pluralize
from django.utils import timezone
from django.utils.crypto import salted_hmac

from recognition.errors import UserError
from recognition.locks import exclusively
from recognition.models.teams import Attempt

LOGIN_WINDOW = timedelta(minutes=15)


class TooManyAttempts(UserError):
    def __init__(self, what: str, seconds: int) -> None:
        minutes = math.ceil(seconds / 60)
        super().__init__(f"Too many {what}. Try again in {minutes} minute{pluralize(minutes)}.")
        self.seconds = seconds


@dataclass(frozen=True)
class Limit:
    subject: str
    count: int
    window: timedelta

    @property
    def key(self) -> str:
        return salted_hmac("rate-limit", self.subject, algorithm="sha256").hexdigest()

    def seconds_to_wait(self) -> int:
        now = timezone.now()
        counted = Attempt.objects.filter(key=self.key, expires_at__gt=now).order_by("-expires_at")
        blocking = counted[self.count - 1 :].first()
        return math.ceil((blocking.expires_at - now).total_seconds()) if blocking else 0

    def clear(self) -> None:
        Attempt.objects.filter(key=self.key).delete()


def spend(what: str, *limits: Limit) -> list[Attempt]:
    """Call before the work, so that parallel requests cannot slip past. A refusal is not counted."""
    with exclusively("rate limits"):
        if seconds := max(limit.seconds_to_wait() for limit in limits):
            raise TooManyAttempts(what, seconds)
        now = timezone.now()
        return Attempt.objects.bulk_create(Attempt(key=x.key, expires_at=now + x.window) for x in limits)


def refund(attempts: list[Attempt]) -> None:
    Attempt.objects.filter(pk__in=[attempt.pk for attempt in attempts]).delete()


def delete_expired() -> None:
    Attempt.objects.filter(expires_at__lte=timezone.now()).delete()


def address_of(request: HttpRequest) -> str:
    """Believes only what the site's own proxies add to X-Forwarded-For. An IPv6 /64 is one visitor."""
    hops = [*request.headers.get("X-Forwarded-For", "").split(","), request.META.get("REMOTE_ADDR", "")]
    claimed = hops[-1 - settings.PROXIES :][0].strip()
    try:
        address = ipaddress.ip_address(claimed)
    except ValueError:
        return hops[-1]
    if isinstance(address, ipaddress.IPv6Address):
        return str(address.ipv4_mapped or ipaddress.ip_network((int(address), 64), strict=False))
    return str(address)


def account_limit(username: str) -> Limit:
    """Far above one address's own, so that one stranger cannot lock an account's user out."""
    return Limit(f"account {username}", 50, LOGIN_WINDOW)


@contextmanager
def login_attempt(username: str, address: str) -> Iterator[None]:
    """Counts as a wrong password if the block raises. Raises `TooManyAttempts` in place of running it."""
    pair = Limit(f"sign-in {address} {username}", 5, LOGIN_WINDOW)
    any_user = Limit(f"address {address}", 30, LOGIN_WINDOW)
    spent = spend("wrong passwords", pair, any_user, account_limit(username))
    yield
    refund(spent)
    pair.clear()
