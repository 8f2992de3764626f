"""Runs Treesight as its users do, through its command line, on a data folder of its own."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

MANAGE = Path(__file__).parent.parent / "manage.py"
COLLECTION = "benchmark"


@dataclass(frozen=True)
class Cost:
    seconds: float = 0
    cpu_seconds: float = 0
    peak_bytes: int = 0

    def __add__(self, other: Cost) -> Cost:
        peak = max(self.peak_bytes, other.peak_bytes)
        return Cost(self.seconds + other.seconds, self.cpu_seconds + other.cpu_seconds, peak)


def first_cores(count: int) -> set[int]:
    return set(sorted(os.sched_getaffinity(0))[:count])


@dataclass(frozen=True)
class Product:
    """With `cores`, every command is held to those."""

    data: Path
    cores: set[int] | None = None
    learned: bool = os.environ.get("TREESIGHT_LEARNED") != "0"

    def start(self, *words: object, **options: Any) -> subprocess.Popen[str]:
        environment = {k: v for k, v in os.environ.items() if k not in ("DATABASE_URL", "REDIS_URL")}
        environment |= {"TREESIGHT_DATA": str(self.data), "TREESIGHT_LEARNED": str(int(self.learned))}
        return subprocess.Popen(
            [sys.executable, MANAGE, *map(str, words)],
            env=environment,
            text=True,
            preexec_fn=lambda: os.sched_setaffinity(0, self.cores or os.sched_getaffinity(0)),
            **options,
        )

    def run(self, *words: object) -> tuple[str, Cost]:
        with tempfile.TemporaryFile("w+") as output:
            started = time.perf_counter()
            process = self.start(*words, stdout=output)
            _, status, usage = os.wait4(process.pid, 0)
            cost = Cost(
                time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024
            )
            process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode:
                sys.exit(f"`{words[0]}` exited with {process.returncode}.")
            output.seek(0)
            return output.read(), cost

    def build(self, images: Path) -> Cost:
        return self.run("import_images", COLLECTION, images)[1] + self.run("train", COLLECTION)[1]
