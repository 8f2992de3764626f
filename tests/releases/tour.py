"""Goes through all that `write` put in a site. It runs in that site's own process."""

import io
import json
from pathlib import Path

from django.conf import settings
from django.contrib.auth import authenticate
from django.core.management import call_command
from django.test import Client
from django.urls import reverse
from PIL import Image

from recognition.curation import changes
from recognition.jobs.inline import run_to_end
from recognition.models import Collection, Job, ModelVersion
from recognition.models.reports import Report
from recognition.searching.search import search
from recognition.storage import deletion, originals
from recognition.training import automatic, damage, pruning, switching
from recognition.upkeep import tables
from recognition.vision import manifest
from tests.releases.write import CLASSES, KINDS, PASSWORD, picture, shape


def take(facts_path):
    facts = json.loads(Path(facts_path).read_text())
    call_command("check_data")
    for name, model in tables.current().items():
        assert model._base_manager.count() >= facts["rows"].get(name, 0), name
    shop, kinds = (Collection.objects.get(name=name) for name in ("Shop", "Shapes"))
    for label in KINDS:
        result = search(kinds, io.BytesIO(shape(label, 99)))
        assert (result.classes[0].name, "classifier" in result.stages) == (label, True), result
    for label in CLASSES:
        result = search(shop, io.BytesIO(picture(label, 5)))
        assert (result.match, result.version) == (label, 1), result
    browse(shop, facts["session"])
    assert authenticate(username="owner", password=PASSWORD)
    api = Client(headers={"host": "localhost", "authorization": f"Bearer {facts['token']}"})
    assert b"Shop" in api.get("/api/v1/collections").content
    assert shop.images.get(name="mug0.jpg").boxes.get().image_class.name == "mug"
    assert not shop.images.live().filter(name="book8.jpg").exists()
    changes.undo(shop.changes.first())
    assert shop.images.live().filter(name="book8.jpg").exists()
    assert shop.images.create(width=1, height=1).pk > facts["last_image_id"]


def upgrade():
    """As the workers do by themselves, on a site that already has as many versions as are kept."""
    pruning.NEWEST_KEPT = pruning.LAST_USED_KEPT = 1
    call_command("check_data")
    released, reports = set(ModelVersion.objects.all()), set(Report.objects.all())
    for _ in released:
        automatic.watch()
        while job := Job.objects.active().order_by("pk").first():
            run_to_end(job)
    pruning.prune_all()
    deletion.sweep_model_folders()
    damage.inspect_active()
    assert released <= set(ModelVersion.objects.all()) and reports <= set(Report.objects.all())
    for collection in Collection.objects.all():
        assert collection.active_version.summary["format"] == manifest.MODEL_FORMAT, collection
    shop = Collection.objects.get(name="Shop")
    switching.activate(shop.versions.get(number=1))
    result = search(shop, io.BytesIO(picture("mug", 5)))
    assert (result.match, result.version) == ("mug", 1), result


def browse(shop, session):
    browser = Client(headers={"host": "localhost"})
    browser.cookies[settings.SESSION_COOKIE_NAME] = session

    def get(name, row):
        response = browser.get(reverse(name, args=[row.pk]))
        assert response.status_code == 200, (name, response.status_code)
        return io.BytesIO(response.getvalue())

    for name in ("search", "images", "report", "versions", "changes", "history", "collection_jobs"):
        get(name, shop)
    get("version", shop.active_version)
    stored = shop.reports.last()
    report = json.load(get("report_json", stored))
    assert (report["top1"], len(report["outcomes"])) == (stored.top1, stored.queries)
    assert all(each["answer"] and each["average_precision"] for each in report["outcomes"])
    get("result", shop.queries.get())
    Image.open(get("query_preview", shop.queries.get())).load()
    for image in shop.images.all():
        Image.open(get("thumbnail", image)).load()
        assert originals.content_hash(get("original", image)) == image.content_hash
