import socket
from typing import Any

from django.core.management import CommandError

from recognition.jobs.heartbeat import stale_before
from recognition.management.base import SiteCommand
from recognition.models import Worker


class Command(SiteCommand):
    help = "Exit with 0 if a worker on this machine has given a sign of life lately. For health checks."
    uses_vision = False

    def handle(self, *args: Any, **options: Any) -> None:
        here = Worker.objects.filter(name__endswith=f"@{socket.gethostname()}")
        if not here.filter(seen_at__gte=stale_before()).exists():
            raise CommandError("No worker is alive on this machine.")
