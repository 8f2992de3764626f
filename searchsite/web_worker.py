"""Gunicorn's threaded worker, with a limit on every wait for a client, and HTTPS and HTTP on one port."""

import socket
import ssl
import sys
from typing import Any

from gunicorn import http, sock, util
from gunicorn.workers.gthread import TConn, ThreadWorker

TLS_HANDSHAKE = b"\x16"


class Connection(TConn):
    sock: socket.socket
    initialized: bool

    def init(self) -> None:
        """Called before each request, just after Gunicorn has taken away any timeout."""
        from django.conf import settings

        self.sock.settimeout(settings.CLIENT_SECONDS)
        if not self.initialized:
            self.initialized = True
            if self.cfg.is_ssl and self.sock.recv(1, socket.MSG_PEEK) == TLS_HANDSHAKE:
                self.sock = sock.ssl_wrap_socket(self.sock, self.cfg)
            self.parser = http.get_parser(self.cfg, self.sock, self.client)

    def close(self, graceful: bool = False) -> None:
        """The main thread calls this, and must not wait for a client's goodbye."""
        super().close()


class Worker(ThreadWorker):
    def init_process(self) -> None:
        # A phone that loses its signal is no fault of the server's.
        self.log.error_log.addFilter(lambda _: not isinstance(sys.exception(), TimeoutError))
        super().init_process()

    def enqueue_req(self, conn: TConn) -> None:
        if not isinstance(conn, Connection):
            conn = Connection(self.cfg, conn.sock, conn.client, conn.server)
        super().enqueue_req(conn)

    def handle(self, conn: Connection) -> Any:
        keep = super().handle(conn)
        if not keep:
            util.close_graceful(conn.sock)
        return keep

    def handle_request(self, req: Any, conn: Connection) -> bool:
        if self.cfg.is_ssl and not isinstance(conn.sock, ssl.SSLSocket):
            req.scheme = "http"
        return super().handle_request(req, conn)
