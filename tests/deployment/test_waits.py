"""A real site whose clients or services fall silent."""

import os
import signal
import socket
from contextlib import ExitStack
from urllib.parse import urlsplit

import psycopg
import pytest

from searchsite.gunicorn import threads
from tests.deployment.visits import OPEN_SHOP, Visitor
from tests.servers import Site, new_database

pytestmark = pytest.mark.servers


def test_clients_that_fall_silent_lose_their_threads(tmp_path):
    with Site(tmp_path, TREESIGHT_CLIENT_SECONDS="0.5") as site, ExitStack() as stack:
        visitor = Visitor(site.start("--no-workers").url, site.python(OPEN_SHOP))
        head = "POST /api/v1/collections/1/search HTTP/1.1\r\nHost: localhost\r\n"
        upload = f"{head}Authorization: Bearer {visitor.token}\r\nContent-Length: 9999\r\n"
        upload += "Content-Type: multipart/form-data; boundary=b\r\n\r\n--b\r\n"
        clients = []
        for part in [head] * threads + [upload] * threads:
            address = ("127.0.0.1", urlsplit(site.url).port)
            clients.append(stack.enter_context(socket.create_connection(address, timeout=120)))
            clients[-1].sendall(part.encode())
        assert visitor.send("GET", "/healthz").ok
        assert {client.recv(12) for client in clients} == {b"", b"HTTP/1.1 408"}
    assert "Traceback" not in site.log.read_text()


def test_a_database_that_is_frozen_or_away_is_a_503_until_it_is_back(tmp_path, postgres):
    url = new_database(postgres)
    name = url.rpartition("/")[2]
    with (
        Site(tmp_path, DATABASE_URL=url, TREESIGHT_DATABASE_SECONDS="2") as site,
        psycopg.connect(f"{postgres}/postgres", autocommit=True) as server,
    ):
        visitor = Visitor(site.start("--no-workers").url, site.python(OPEN_SHOP)).wait_until_ready()
        server.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        serving = server.execute("SELECT pid FROM pg_stat_activity WHERE datname = %s", [name]).fetchall()
        for (pid,) in serving:
            os.kill(pid, signal.SIGSTOP)
        try:
            answer = visitor.send("GET", "/api/v1/collections")
            page = visitor.send("GET", "/", accept="text/html", cookies={"treesight_session": "a" * 32})
        finally:
            for (pid,) in serving:
                os.kill(pid, signal.SIGCONT)
        assert (answer.status_code, answer.json()["code"]) == (503, "unavailable")
        assert page.status_code == 503 and "The database does not answer" in page.text
        server.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
        assert visitor.get("/collections")["count"] == 1
