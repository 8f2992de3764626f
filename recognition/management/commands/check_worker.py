import socket
from typing import Any

from django.core.management import CommandError

from recognition.jobs import workers
from recognition.management.base import SiteCommand


class Command(SiteCommand):
    help = "Exit with 0 if a worker on this machine has given a sign of life lately. For health checks."
    uses_vision = False

    def handle(self, *args: Any, **options: Any) -> None:
        if not workers.alive().filter(name__endswith=f"@{socket.gethostname()}").exists():
            raise CommandError("No worker is alive on this machine.")
