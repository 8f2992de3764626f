"""Writes this release's data folder and backup, for every later release to open.

python -m tests.releases.write
"""

import io
import json
import os
import sqlite3
import sys
import tarfile
import tempfile
import tomllib
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import django
import numpy as np
from PIL import Image

from tests.pictures import another_view, encoded, textured
from tests.servers import ROOT
from tests.vision import shapes

CLASSES = ["mug", "book", "lamp", "vase"]
KINDS = {"ring": shapes.RING, "cross": shapes.CROSS}
PASSWORD = "only-for-this-fixture"
SIZE = (160, 120)
NEVER = datetime(2999, 1, 1, tzinfo=UTC)
KEPT = ["data/treesight.sqlite3", "data/secret-key", "data/files", "data/models", "backup.tar", "facts.json"]


def picture(label, angle=0):
    return encoded(another_view(textured(CLASSES.index(label), SIZE), angle))


def shape(label, seed):
    """Kinds of thing, which give a model its classifier."""
    drawn, _ = shapes.photo(KINDS[label], np.random.default_rng([KINDS[label], seed]))
    return encoded(Image.fromarray(drawn.rgb).resize((128, 96)))


def main():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    target = Path(__file__).with_name(f"{version}.tar.xz")
    if target.exists():
        sys.exit(f"{target.name} exists. A released one is never written again: raise the version first.")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        set_up(folder / "data")
        (folder / "facts.json").write_text(json.dumps(fill(folder), indent=1))
        pack(folder, target)
    print(f"Wrote {target.name}: {target.stat().st_size:,} bytes.")


def set_up(data):
    for name in [name for name in os.environ if name.startswith("TREESIGHT_")] + ["DATABASE_URL"]:
        os.environ.pop(name, None)
    os.environ.update(
        TREESIGHT_DATA=str(data), REDIS_URL="memory://localhost", DJANGO_SETTINGS_MODULE="searchsite.settings"
    )
    os.environ["TREESIGHT_LEARNED"] = "0"
    data.mkdir()
    (data / "secret-key").write_text(PASSWORD)
    django.setup()


def fill(folder):
    """Uses the site as people do. Returns what a later release must find in it."""
    from django.contrib.auth.models import User
    from django.contrib.sessions.models import Session
    from django.db import connection
    from django.test import Client

    from recognition import access
    from recognition.curation import boxes, images, trash
    from recognition.models import Query, Role
    from recognition.searching import queries
    from recognition.system.database import migrate_if_needed
    from recognition.teams import members, tokens
    from recognition.upkeep import backup, tables

    migrate_if_needed()
    owner = User.objects.create_superuser("owner", password=PASSWORD)
    viewer = User.objects.create_user("viewer")
    shop = access.create_collection("Shop", owner)
    members.add(shop, viewer.username, Role.VIEWER)
    kinds = access.create_collection("Shapes", owner)
    # The default encoding would double the size of the file.
    kinds.training_settings = {"descriptors": ["sift"], "classifier": {"encoding": "pyramid", "words": 16}}
    kinds.save()
    for label in KINDS:
        upload(kinds, owner, label, {seed: shape(label, seed) for seed in range(6)})
    for label in CLASSES[:3]:
        upload(shop, owner, label, {angle: picture(label, angle) for angle in (0, -8, 8)})
    train(kinds, shop)
    upload(shop, owner, "vase", {angle: picture("vase", angle) for angle in (0, -8)})
    last = shop.images.latest("pk")
    images.trash(shop, [last.pk], owner)
    trash.empty(shop)
    boxes.replace(shop.images.get(name="mug0.jpg"), [boxes.LabelledBox("mug", (0.1, 0.1, 0.9, 0.9))], owner)
    images.trash(shop, [shop.images.get(name="book8.jpg").pk], owner)
    queries.create(shop, owner, io.BytesIO(picture("mug", 4)), "asked.jpg")
    browser = Client()
    browser.force_login(owner)
    Session.objects.update(expire_date=NEVER)
    Query.objects.update(expires_at=NEVER)
    facts = {
        "session": browser.session.session_key,
        "token": tokens.create(viewer, "Fixture", read_only=True),
    }
    assert shop.versions.get().segments.exists() and shop.reports.exists()
    backup.write(folder / "backup.tar")
    counts = {name: model._base_manager.count() for name, model in tables.current().items()}
    connection.close()
    return facts | {"last_image_id": last.pk, "rows": counts}


def upload(collection, user, label, contents):
    """An upload, since an import from a folder would record its path."""
    from django.core.files.uploadedfile import SimpleUploadedFile

    from recognition import importing
    from recognition.jobs.inline import run_to_end
    from recognition.models import Job
    from recognition.sources.options import ImportOptions

    files = [SimpleUploadedFile(f"{label}{key}.jpg", content) for key, content in contents.items()]
    run_to_end(importing.upload_at_once(collection, user, files, ImportOptions(label=label)).job)
    Job.objects.active().delete()


def train(*collections):
    """With the reports that follow."""
    from recognition.jobs.inline import run_to_end
    from recognition.models import Job
    from recognition.training import runs

    for collection in collections:
        runs.start(collection)
    while job := Job.objects.active().order_by("pk").first():
        run_to_end(job)


def pack(folder, target):
    with closing(sqlite3.connect(folder / KEPT[0])) as database:
        database.execute("VACUUM")
    for path in filter(Path.is_file, folder.rglob("*")):
        content = path.read_bytes()
        assert not any(os.fsencode(each) in content for each in (folder, ROOT, sys.prefix)), path
    with tarfile.open(target, "w:xz") as tar:
        for name in KEPT:
            tar.add(folder / name, name, filter=anonymous)


def anonymous(member):
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return member


if __name__ == "__main__":
    main()
