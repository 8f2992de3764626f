"""How many wrong passwords are put up with."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from recognition import ratelimit
from recognition.ratelimit import Limit

WINDOW = timedelta(minutes=15)


def account_limit(username: str) -> Limit:
    """Far above one address's own, so that one stranger cannot lock an account's user out."""
    return Limit(f"account {username}", 50, WINDOW)


@contextmanager
def attempt(username: str, address: str) -> Iterator[None]:
    """Counts as a wrong password if the block raises. Raises `TooManyAttempts` in place of running it."""
    here = Limit(f"sign-in {address} {username}", 5, WINDOW)
    anyone = Limit(f"address {address}", 30, WINDOW)
    spent = ratelimit.spend("wrong passwords", here, anyone, account_limit(username))
    yield
    ratelimit.refund(spent)
    here.clear()
