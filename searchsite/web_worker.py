"""Gunicorn's threaded worker, which by itself would wait for a silent client for ever."""

import socket
import sys
from typing import Any

from gunicorn import http, sock, util
from gunicorn.workers.gthread import TConn, ThreadWorker


class Connection(TConn):
    sock: socket.socket
    initialized: bool

    def init(self) -> None:
        """Called before each request, just after Gunicorn has taken away any timeout."""
        from django.conf import settings

        self.sock.settimeout(settings.CLIENT_SECONDS)
        if not self.initialized:
            self.initialized = True
            if self.cfg.is_ssl:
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
