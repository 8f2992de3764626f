"""Real processes for tests: the site as `serve` starts it, Redis and PostgreSQL."""

import os
import random
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg
import pytest

ROOT = Path(__file__).resolve().parent.parent
MANAGE = [sys.executable, str(ROOT / "manage.py")]
# Below the ports that the system hands out by itself.
PORTS = range(20_000, 32_000)

allowed = True
_reservations = []


def check_marker():
    assert allowed, "This test starts real processes, so it needs @pytest.mark.servers."


def wait_for(condition, seconds=600):
    """The limit is generous, since the first start compiles every kernel, and other tests share the cores."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.1)
    return value


class Site:
    """A data folder, and the commands and server that use it."""

    def __init__(self, folder, **environment):
        check_marker()
        self.data = folder / "data"
        self.log = folder / "serve.log"
        self.environment = os.environ | {"TREESIGHT_DATA": str(self.data), **environment}
        self.environment.pop("DJANGO_SETTINGS_MODULE", None)
        self.process = None

    def command(self, *words, check=True):
        words = [*MANAGE, *map(str, words)]
        done = subprocess.run(words, env=self.environment, capture_output=True, text=True, timeout=600)
        assert done.returncode == 0 or not check, done.stderr
        return done

    def python(self, code):
        """What `code` prints when run in the site's shell, with its models imported."""
        return self.command("shell", "-v0", "-c", code).stdout.strip()

    def start(self, *options):
        with self.log.open("w") as log:
            words = [*MANAGE, "serve", "--port=0", "--processes=1", *map(str, options)]
            self.process = subprocess.Popen(words, env=self.environment, stdout=log, stderr=log)
        wait_for(lambda: "Ctrl-C" in self.log.read_text() or self.process.poll() is not None)
        assert self.process.poll() is None, self.log.read_text()
        self.url, *links = re.findall(r"https?://\S+", self.log.read_text())
        self.setup_url = links[0] if links else None
        return self

    def children(self):
        """The command line of each of the server's own child processes, by process id."""
        listing = subprocess.check_output(["ps", "-ww", "-A", "-o", "ppid=,pid=,args="], text=True)
        rows = (line.split(None, 2) for line in listing.splitlines())
        return {int(pid): words for parent, pid, words in rows if int(parent) == self.process.pid}

    def stop(self):
        if self.process:
            self.process.send_signal(signal.SIGINT)
            self.process.wait(120)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        if self.log.exists():
            print(self.log.read_text())


def free_port():
    """No other test takes it before its server binds it: this process keeps the UDP port of that number."""
    check_marker()
    for port in random.SystemRandom().sample(PORTS, 100):
        reservation = socket.socket(type=socket.SOCK_DGRAM)
        with suppress(OSError):
            reservation.bind(("127.0.0.1", port))
            socket.create_server(("127.0.0.1", port)).close()
            _reservations.append(reservation)
            return port
        reservation.close()
    raise OSError("No port is free.")


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def program(name, *folders):
    path = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *map(str, folders)]))
    if not path:
        (pytest.fail if os.environ.get("REQUIRE_SERVERS") else pytest.skip)(f"{name} is not installed")
    return path


@contextmanager
def redis_server(*options):
    port = free_port()
    words = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    words += map(str, options)
    with subprocess.Popen(words, stdout=subprocess.DEVNULL) as process:
        try:
            wait_for(lambda: is_listening(port))
            yield f"redis://127.0.0.1:{port}/0"
        finally:
            process.terminate()


@contextmanager
def postgres_server():
    programs = Path(program("initdb", *Path("/usr/lib/postgresql").glob("*/bin"))).parent
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def call(name, *words):
            command = [programs / name, "-D", f"{folder}/db", *words]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        call("initdb", "--username=treesight", "--auth=trust", "--encoding=UTF8", "--no-sync")
        call("pg_ctl", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k {folder} -F", "start")
        try:
            yield f"postgres://treesight@127.0.0.1:{port}"
        finally:
            call("pg_ctl", "-m", "immediate", "stop")


def new_database(server_url):
    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(f"{server_url}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{server_url}/{name}"
