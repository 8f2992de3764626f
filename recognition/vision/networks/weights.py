"""The networks' weights: which files they are, where they are kept, and how they get there."""

import fcntl
import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from recognition.errors import UserError

FILE = "model.safetensors"
ANSWER_SECONDS = 5

# huggingface_hub reads this once, as it loads.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"


class DownloadError(UserError):
    """Its text is a sentence for users."""


@dataclass(frozen=True)
class Weights:
    """`setting` names an environment variable that may give a folder with this one file.

    The weights count as present only with their `companion`, a smaller file of the same repository.
    """

    title: str
    repository: str
    revision: str
    sha256: str
    size: int
    setting: str = ""
    file: str = FILE
    companion: Weights | None = None

    @property
    def files(self) -> list[Weights]:
        return [self, self.companion] if self.companion else [self]

    @property
    def path(self) -> Path:
        """Where a download puts the file."""
        return folder() / self.repository.partition("/")[2] / self.file

    @property
    def part(self) -> Path:
        """An unfinished download. It is made once the server has answered."""
        return self.path.with_suffix(".part")

    @property
    def page(self) -> str:
        return f"https://huggingface.co/{self.repository}/blob/{self.revision}/{self.file}"

    def find(self) -> Path | None:
        """The local file that matches the hash. The network is not used."""
        return self.find_file() if all(each.find_file() for each in self.files[1:]) else None

    def find_file(self) -> Path | None:
        return next(filter(self._matches, self.places()), None)

    def places(self) -> Iterator[Path]:
        if self.setting and (named := os.environ.get(self.setting)):
            yield Path(named).expanduser() / FILE
        yield self.path
        yield cache_folder() / "networks" / self.path.parent.name / self.file
        from huggingface_hub.constants import HF_HUB_CACHE

        # Any revision will do that has the same file.
        snapshots = Path(HF_HUB_CACHE, f"models--{self.repository.replace('/', '--')}", "snapshots")
        with suppress(OSError):
            yield from snapshots.glob(f"*/{self.file}")

    def received(self) -> int:
        try:
            return self.part.stat().st_size
        except OSError:
            return 0

    def download(self) -> Path:
        path, *_ = [each._download_file() for each in self.files]
        return path

    def _download_file(self) -> Path:
        """Goes on from where the last attempt stopped. Processes take turns, and later ones find the file."""
        if found := self.find_file():
            return found
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with _file_lock(self.path.with_suffix(".lock")):
                if found := self.find_file():
                    return found
                self._receive()
                if _sha256(self.part) != self.sha256:
                    self.part.unlink()
                    raise DownloadError(f"The download of {self.title} did not match its known hash.")
                self.part.replace(self.path)
                _write(_record(self.path), self.sha256)
        except OSError as error:
            raise DownloadError(f"{folder()} cannot be written to: {error.strerror or error}.") from error
        return self.path

    def _matches(self, path: Path) -> bool:
        try:
            return path.stat().st_size == self.size and _remembered_sha256(path) == self.sha256
        except OSError:
            return False

    def _receive(self) -> None:
        # Not hf_hub_download: it cannot resume, and it also asks for tokens, Xet and a list of user agents.
        import httpx2
        from huggingface_hub import constants, errors, get_session, hf_hub_url
        from huggingface_hub.file_download import http_get
        from tqdm import tqdm

        if self.received() > self.size:
            self.part.unlink()
        if (needed := self.size - self.received()) > shutil.disk_usage(self.path.parent).free:
            raise DownloadError(f"{self.title} needs {needed / 1e6:,.0f} MB of free space in {folder()}.")
        url = hf_hub_url(self.repository, self.file, revision=self.revision)
        host = httpx2.URL(constants.ENDPOINT).host
        try:
            # The download tries six times before it gives up, which is slow where there is no network.
            get_session().head(url, timeout=ANSWER_SECONDS).raise_for_status()
            with self.part.open("ab") as file:
                quiet = partial(tqdm, disable=True)
                http_get(url, file, resume_size=file.tell(), expected_size=self.size, tqdm_class=quiet)  # type: ignore[arg-type]
        except errors.OfflineModeIsEnabled as error:
            raise DownloadError("HF_HUB_OFFLINE forbids the download.") from error
        except (httpx2.HTTPStatusError, errors.HfHubHTTPError) as error:
            raise DownloadError(f"{host} answered with error {error.response.status_code}.") from error
        # The last three come from a proxy setting that cannot be used.
        except (httpx2.HTTPError, httpx2.InvalidURL, ValueError, ImportError) as error:
            raise DownloadError(f"{host} cannot be reached ({str(error) or 'no answer'}).") from error
        except OSError as error:
            if error.errno:
                raise
            self.part.unlink()
            raise DownloadError(f"{host} sent a file of the wrong length.") from error


SIGLIP_REPOSITORY = "google/siglip2-base-patch16-224"
SIGLIP_REVISION = "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"
TOKENIZER = Weights(
    "SigLIP 2’s vocabulary",
    SIGLIP_REPOSITORY,
    SIGLIP_REVISION,
    "cb9140fae3ac5122c972d37adf83e1248471a38147ad76f8215c8872c6fd8322",
    34_363_039,
    file="tokenizer.json",
)
WEIGHTS = {
    "learned": Weights(
        "DINOv2",
        "facebook/dinov2-small",
        "ed25f3a31f01632728cabb09d1542f84ab7b0056",
        "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
        88_249_960,
        setting="TREESIGHT_LEARNED_MODEL",
    ),
    "siglip": Weights(
        "SigLIP 2",
        SIGLIP_REPOSITORY,
        SIGLIP_REVISION,
        "612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b",
        1_500_800_904,
        companion=TOKENIZER,
    ),
}


def folder() -> Path:
    """Holds a folder for each network, named like its repository."""
    named = os.environ.get("TREESIGHT_NETWORKS")
    return Path(named).expanduser() if named else cache_folder() / "networks"


def cache_folder() -> Path:
    """This user's own, shared by all their sites. It exists and is writable."""
    home = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))  # noqa: PTH111
    with suppress(OSError):
        if home.is_absolute():
            (cache := home / "treesight").mkdir(mode=0o700, parents=True, exist_ok=True)
            if os.access(cache, os.W_OK):
                return cache
    # A service account may have no home.
    (cache := Path(tempfile.gettempdir(), f"treesight-{os.getuid()}")).mkdir(mode=0o700, exist_ok=True)
    if cache.lstat().st_uid != os.getuid():
        raise PermissionError(f"{cache} is another user's. Set XDG_CACHE_HOME to a folder of your own.")
    return cache


def _remembered_sha256(path: Path) -> str:
    record = _record(path)
    with suppress(OSError):
        return record.read_text()
    with _file_lock(cache_folder() / "hashes.lock"):
        with suppress(OSError):
            return record.read_text()
        digest = _sha256(path)
        _write(record, digest)
        return digest


def _record(path: Path) -> Path:
    """Where the file's hash is remembered, under a name that changes when the file does."""
    stat = path.stat()
    return cache_folder() / "hashes" / f"{stat.st_ino}-{stat.st_size}-{stat.st_mtime_ns}-{stat.st_ctime_ns}"


def _write(record: Path, digest: str) -> None:
    # On a full disk, the file is only hashed again.
    with suppress(OSError):
        record.parent.mkdir(exist_ok=True)
        (draft := record.with_suffix(".draft")).write_text(digest)
        draft.replace(record)


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def _file_lock(lock: Path) -> Iterator[None]:
    with lock.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield
