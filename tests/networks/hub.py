"""A stand-in for Hugging Face on loopback, and small files that stand in for the weights."""

import hashlib
import random
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from recognition.vision.networks.weights import FILE, WEIGHTS

CONTENT = {"learned": random.Random(0).randbytes(100_000), "siglip": random.Random(1).randbytes(300_000)}
SMALL = {
    name: replace(
        WEIGHTS[name], size=len(content), sha256=hashlib.sha256(content).hexdigest(), companion=None
    )
    for name, content in CONTENT.items()
}
PATHS = {name: f"/{each.repository}/resolve/{each.revision}/{FILE}" for name, each in SMALL.items()}


class Hub(ThreadingHTTPServer):
    """Like the real one, it redirects to the file. A download stalls while `flowing` is clear."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.content = dict(CONTENT)
        self.requests = []
        self.status = 200
        self.flowing, self.answering = threading.Event(), threading.Event()
        self.flowing.set()
        self.answering.set()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def downloads(self):
        """The network and the range of each."""
        return [
            (path.removeprefix("/files/"), headers["Range"])
            for method, path, headers in self.requests
            if method == "GET" and path.startswith("/files/")
        ]

    def stop(self):
        self.flowing.set()
        self.answering.set()
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        hub.requests.append((self.command, self.path, self.headers))
        hub.answering.wait()
        names = {path: name for name, path in PATHS.items()}
        content = hub.content.get(self.path.removeprefix("/files/"))
        if hub.status != 200:
            self.answer(hub.status)
        elif self.path in names:
            self.answer(302, Location=f"/files/{names[self.path]}")
        elif content is None:
            self.answer(404)
        elif wanted := self.headers["Range"]:
            self.answer(206, content[int(wanted.removeprefix("bytes=").rstrip("-")) :])
        else:
            self.answer(200, content)

    do_HEAD = do_POST = do_GET

    def answer(self, status, body=b"", **headers):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        if body and self.command == "GET":
            self.server.flowing.wait()
            self.wfile.write(body)

    def log_message(self, *_):
        pass
