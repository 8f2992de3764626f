from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import CommandError
from django.urls import reverse

from recognition.management.base import SiteCommand, printable
from recognition.teams import people, resets


class Command(SiteCommand):
    help = "Print a link that sets a user's password and signs them in, however locked out they are."
    uses_vision = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")
        parser.add_argument(
            "--admin", action="store_true", help="also make them an admin, and switch them on"
        )
        parser.add_argument(
            "--url",
            default=settings.SITE_URL or "http://127.0.0.1:8000",
            help="the site's address (default: %(default)s)",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        user = User.objects.filter(username=options["username"]).first()
        if user is None:
            admins = ", ".join(printable(admin) for admin in User.objects.filter(is_superuser=True))
            raise CommandError(f"Nobody has that username. The admins are: {admins or 'none yet'}.")
        if options["admin"]:
            people.rescue(user)
        if not user.is_active:
            raise CommandError("That account is switched off. --admin switches it on, as an admin.")
        self.stderr.write("This link works once, within a day:", style_func=str)
        self.stdout.write(
            options["url"].rstrip("/") + reverse("reset_password", args=[resets.create(user, None)])
        )
