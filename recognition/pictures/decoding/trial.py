"""Tries files in a process of its own, so that one which crashes a decoder takes nothing else with it."""

import select
import shutil
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from recognition.pictures.decoding import UnreadableImage, decode

COMMAND = [sys.executable, "-m", "recognition.pictures.decoding.trial"]
SECONDS = 300


class TrialDecoder:
    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._child: subprocess.Popen[str] | None = None
        self._lock = threading.Lock()
        self.crashes = 0

    def check(self, stream: BinaryIO) -> None:
        """Returns if it is safe to call `decode` on the stream."""
        with self._lock, tempfile.NamedTemporaryFile(dir=self._scratch) as copy:
            stream.seek(0)
            shutil.copyfileobj(stream, copy)
            copy.flush()
            if not self._ask(copy.name):
                self.crashes += 1
                self.close()
                raise UnreadableImage(
                    "Reading this image crashes or hangs the decoder, or takes all the memory there is."
                )

    def close(self) -> None:
        if self._child:
            self._child.kill()
            self._child.communicate()
            self._child = None

    def _ask(self, path: str) -> bool:
        if self._child is None:
            pipe, root = subprocess.PIPE, Path(__file__).parents[3]
            self._child = subprocess.Popen(COMMAND, stdin=pipe, stdout=pipe, text=True, cwd=root)
        assert self._child.stdin and self._child.stdout
        print(path, file=self._child.stdin, flush=True)
        answered, _, _ = select.select([self._child.stdout], [], [], SECONDS)
        return bool(answered and self._child.stdout.readline())


def serve() -> None:
    for line in sys.stdin:
        with suppress(UnreadableImage):
            decode(Path(line.removesuffix("\n")))
        print(flush=True)


if __name__ == "__main__":
    serve()
