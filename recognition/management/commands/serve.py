import errno
import os
import socket
import sys
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import CommandError
from django.urls import reverse

from recognition import first_admin
from recognition.jobs.kinds import Queue
from recognition.management.base import SiteCommand
from searchsite import data_folder, machine
from searchsite.celery import create_queues
from searchsite.supervisor import Child, supervise

MOST_WEB_PROCESSES = 4
# -P keeps files of the current folder from being imported in place of ours.
PYTHON = [sys.executable, "-P", "-m"]


class Command(SiteCommand):
    help = "Start the site and its workers. Ctrl-C stops them all."
    uses_vision = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000, help="default: 8000; 0 takes any free one")
        parser.add_argument("--host", default="127.0.0.1", help="address to listen on (default: loopback)")
        parser.add_argument(
            "--processes",
            type=int,
            default=min(machine.cores(), MOST_WEB_PROCESSES),
            help=f"web processes (default: one a core, up to {MOST_WEB_PROCESSES})",
        )
        parser.add_argument("--no-workers", action="store_true", help="when workers are run separately")

    def handle(self, *args: Any, **options: Any) -> None:
        with _listen(options["host"], options["port"]) as listener:
            host = _reachable_name(options["host"])
            os.environ["TREESIGHT_HOSTS"] = ",".join([*settings.ALLOWED_HOSTS, host])
            if data_folder.IS_CHECKOUT:
                paths = [str(data_folder.CHECKOUT), os.environ.get("PYTHONPATH", "")]
                os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
            create_queues(list(Queue))
            self._announce(f"http://{host}:{listener.getsockname()[1]}")
            workers = [] if options["no_workers"] else [_worker(queue) for queue in Queue]
            supervise([_web(listener, max(options["processes"], 1)), *workers])
        self.stdout.write("Stopped.")

    def _announce(self, url: str) -> None:
        lines = [f"Treesight is at {url}", f"Its data is in {settings.DATA_DIR}. Ctrl-C stops it."]
        if first_admin.is_needed():
            link = url + reverse("setup", args=[first_admin.new_token()])
            lines.append(f"\nOpen this link to create the admin account. It works once.\n\n    {link}\n")
        self.stdout.write("\n".join(lines) + "\n")
        self.stdout.flush()


def _listen(host: str, port: int) -> socket.socket:
    """The socket is ours, so visitors wait and are not refused while the web server starts or restarts."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OverflowError as error:
        raise CommandError("A port is a number from 0 to 65535.") from error
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            advice = f"Is Treesight running already? If not, try --port {port + 1}."
            raise CommandError(f"Port {port} is in use. {advice}") from error
        raise CommandError(f"Cannot listen on {host}, port {port}: {error.strerror}") from error


def _reachable_name(host: str) -> str:
    if host in ("0.0.0.0", "::", ""):
        return "localhost"
    return f"[{host}]" if ":" in host else host


def _web(listener: socket.socket, processes: int) -> Child:
    options = [
        "-c",
        "python:searchsite.gunicorn",
        f"--bind=fd://{listener.fileno()}",
        f"--workers={processes}",
    ]
    return Child("web server", [*PYTHON, "gunicorn", *options], (listener.fileno(),))


def _worker(queue: Queue) -> Child:
    return Child(f"{queue} worker", [*PYTHON, "searchsite", "worker", "--queues", queue])
