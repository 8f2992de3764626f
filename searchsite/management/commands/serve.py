import io
import os
import socket
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import segno
from django.conf import settings
from django.urls import reverse

from recognition.errors import UserError
from recognition.jobs.kinds import Queue
from recognition.management.base import SiteCommand
from recognition.system import certificates, data_folder, machine
from recognition.teams import people
from searchsite import network
from searchsite.https import LOOPBACK_HOSTS
from searchsite.supervisor import Child, supervise

MOST_WEB_PROCESSES = 4
# -P keeps files of the current folder from being imported in place of ours.
PYTHON = [sys.executable, "-P", "-m"]


class Command(SiteCommand):
    help = "Start the site and its workers. Ctrl-C stops them all."
    uses_vision = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000, help="default: 8000; 0 takes any free one")
        parser.add_argument("--host", help="address to listen on (default: loopback)")
        parser.add_argument(
            "--processes",
            type=int,
            default=min(machine.cores(), MOST_WEB_PROCESSES),
            help=f"web processes (default: one a core, up to {MOST_WEB_PROCESSES})",
        )
        parser.add_argument("--no-workers", action="store_true", help="when workers are run separately")
        parser.add_argument("--lan", action="store_true", help="let phones on the network in, over HTTPS")
        encryption = parser.add_mutually_exclusive_group()
        encryption.add_argument("--http", action="store_true", help="with --lan, do not encrypt")
        encryption.add_argument(
            "--certificate", type=Path, metavar="PEM", help="serve HTTPS with this one, not the site's own"
        )
        parser.add_argument("--key", type=Path, metavar="PEM", help="its key, if that is a file of its own")

    def handle(self, *args: Any, **options: Any) -> None:
        data_folder.require_writable(settings.DATA_DIR)
        host = options["host"] or ("0.0.0.0" if options["lan"] else "127.0.0.1")
        https = _https_options(options["certificate"], options["key"])
        on_lan = network.lan_addresses() if options["lan"] and host in network.EVERYWHERE else []
        listener = network.listen(host, options["port"])
        with listener, machine.serving():
            names, port = [*on_lan, network.url_host(host)], listener.getsockname()[1]
            certificate = "given" if https else "own" if options["lan"] and not options["http"] else ""
            scheme = "https" if certificate else "http"
            shared = settings.SITE_URL or (f"{scheme}://{names[0]}:{port}" if options["lan"] else "")
            if certificate == "own":
                shared = urlsplit(shared)._replace(scheme="https").geturl()
                https = _https_options(_own_certificate([*names, urlsplit(shared).hostname or ""]), None)
            _tell_children(names, shared, certificate)
            if certificate == "own" and names[-1] in LOOPBACK_HOSTS:
                self._announce(f"http://{names[-1]}:{port}")
            else:
                # A certificate, ours or a proxy's, is for the shared address. Browsers refuse it elsewhere.
                secure = shared and (certificate or shared.startswith("https:"))
                self._announce(shared if secure else f"{scheme}://{names[-1]}:{port}")
            if options["lan"]:
                self.stdout.write(_for_phones(shared, certificate))
            self.stdout.flush()
            workers = [] if options["no_workers"] else [_worker(queue) for queue in Queue]
            supervise([_web(listener, max(options["processes"], 1), https), *workers])
        self.stdout.write("Stopped.")

    def _announce(self, url: str) -> None:
        lines = [f"Treesight is at {url}", f"Its data is in {settings.DATA_DIR}. Ctrl-C stops it."]
        if people.needs_admin():
            link = url + reverse("setup", args=[people.new_setup_token()])
            lines.append(f"\nOpen this link to create the admin account. It works once.\n\n    {link}\n")
        self.stdout.write("\n".join(lines) + "\n")


def _for_phones(url: str, certificate: str) -> str:
    note = "Others on this network could read the traffic." if url.startswith("http:") else ""
    if certificate == "own":
        url, fingerprint = certificates.first_visit(url), certificates.own_fingerprint()
        note = f"That page helps it trust this site's certificate, whose fingerprint is\n{fingerprint}"
    return f"On a phone, scan this or open {url}\n\n{_qr_code(url)}\n{note}"


def _own_certificate(hosts: list[str]) -> Path:
    """It cannot name the patterns among the allowed hosts, such as ".example.com"."""
    exact = [host for host in settings.ALLOWED_HOSTS if host and not host.startswith((".", "*"))]
    return certificates.issue(settings.CERTIFICATES_DIR, [*hosts, *exact])


def _qr_code(url: str) -> str:
    """White on black whatever the terminal's colours, since the blocks are the code's light squares."""
    drawing = io.StringIO()
    segno.make_qr(url).terminal(drawing, compact=True, border=2)
    line = "    \x1b[97;40m{}\x1b[0m\n" if sys.stdout.isatty() else "    {}\n"
    return "".join(map(line.format, drawing.getvalue().splitlines()))


def _https_options(certificate: Path | None, key: Path | None) -> list[str]:
    if certificate is None:
        if key:
            raise UserError("--key needs --certificate.")
        return []
    network.check_certificate(certificate, key)
    return [f"--certfile={certificate}", f"--keyfile={key or certificate}"]


def _tell_children(hosts: list[str], shared_url: str, certificate: str) -> None:
    os.environ["TREESIGHT_HOSTS"] = ",".join([*settings.ALLOWED_HOSTS, *hosts])
    os.environ["TREESIGHT_URL"] = shared_url
    os.environ["TREESIGHT_SERVED_CERTIFICATE"] = certificate
    if certificate:
        os.environ["TREESIGHT_HTTPS"] = "1"
    # Otherwise glibc gives each of the many threads a heap, and each keeps a search's worth of memory.
    # With one heap, the first search also finds the pages that warming up has touched.
    os.environ.setdefault("MALLOC_ARENA_MAX", "1")
    if data_folder.IS_CHECKOUT:
        paths = [str(data_folder.CHECKOUT), os.environ.get("PYTHONPATH", "")]
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))


def _web(listener: socket.socket, processes: int, https: list[str]) -> Child:
    options = [
        "-c",
        "python:searchsite.gunicorn",
        f"--bind=fd://{listener.fileno()}",
        f"--workers={processes}",
        *https,
    ]
    return Child("web server", [*PYTHON, "gunicorn", *options], (listener.fileno(),))


def _worker(queue: Queue) -> Child:
    return Child(f"{queue} worker", [*PYTHON, "searchsite", "worker", "--queues", queue])
