"""A collection that is built for one experiment, through the command line."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

MANAGE = Path(__file__).parents[1] / "manage.py"


@dataclass(frozen=True)
class Scratch:
    name: str
    folder: Path

    def run(self, command: str, *words: object) -> str:
        environment = {"TREESIGHT_DATA": str(self.folder / "data"), **os.environ}
        line = [sys.executable, str(MANAGE), command, self.name, *map(str, words)]
        return subprocess.run(line, env=environment, stdout=subprocess.PIPE, text=True, check=True).stdout

    def lay_out(self, side: str, labels: Mapping[Path, str]) -> Path:
        """A file is named after its true class too, so that names stay apart under any labels."""
        for path, label in labels.items():
            (self.folder / side / label).mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, self.folder / side / label / f"{path.parent.name}-{path.name}")
        return self.folder / side


def images_in(folder: Path) -> dict[Path, str]:
    return {path: path.parent.name for path in sorted(folder.glob("*/*"))}


@contextmanager
def trained(name: str, labels: Mapping[Path, str]) -> Iterator[Scratch]:
    """It is kept, and can be seen on the site, if TREESIGHT_DATA names a folder."""
    with tempfile.TemporaryDirectory() as folder:
        scratch = Scratch(name, Path(folder))
        scratch.run("import_images", scratch.lay_out("train", labels))
        scratch.run("train")
        yield scratch
