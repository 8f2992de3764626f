"""A name that a spreadsheet, browser or file system could take for an order is only ever text."""

import csv
import io
import json
import zipfile
from pathlib import PurePosixPath

import pytest
from django.test import Client

from recognition.teams import tokens
from tests.pictures import another_view, textured
from tests.world import endpoints, photo, populate

# A formula and a path both count only at the start of a name, so they cannot share one.
NAMES = ["=1+1<b>x</b>", "../x"]


def check_page(text, name):
    assert "<b>x" not in text
    assert not any(f'{attribute}="{name}' in text for attribute in ("href", "src", "action"))
    return name.replace("<", "&lt;").replace(">", "&gt;") in text


def check_table(text, name):
    cells = [cell for row in csv.reader(io.StringIO(text.removeprefix("\ufeff"))) for cell in row]
    assert not [cell for cell in cells if cell.startswith(("=", "+", "@"))]
    return any(cell.lstrip("'\t") == name for cell in cells)


def check_zip(content, name):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for path in map(PurePosixPath, archive.namelist()):
            assert not path.is_absolute() and ".." not in path.parts
            if path.suffix == ".csv":
                check_table(archive.read(str(path)).decode(), name)
        return any(
            name.encode() in archive.read(path) for path in archive.namelist() if path.endswith(".json")
        )


def check(response, name):
    """The kind of answer, if it showed the name."""
    kind = response["Content-Type"].partition(";")[0]
    content = b"".join(response.streaming_content) if response.streaming else response.content
    assert response["X-Content-Type-Options"] == "nosniff"
    assert "/" not in response.get("Content-Disposition", "") and ".." not in response.get("Location", "")
    checks = {
        "text/html": lambda: check_page(content.decode(), name),
        "text/csv": lambda: check_table(content.decode(), name),
        "application/zip": lambda: check_zip(content, name),
        "application/json": lambda: json.dumps(name) in json.dumps(json.loads(content)),
    }
    return kind if kind in checks and checks[kind]() else None


@pytest.mark.parametrize("name", NAMES)
def test_on_every_page_download_and_header(name, collection, add_image, owner, run_jobs):
    collection.name = collection.description = name
    collection.save()
    for seed, label in enumerate([name, "book", "lamp"]):
        for view in range(2):
            add_image(another_view(textured(seed), -8 * view), label, f"{label}.jpg", extra={name: name})
    collection.classes.update(notes=name)
    world = populate(collection, owner, run_jobs, name, "=1+1<b>x.jpg")
    owner.is_superuser = owner.is_staff = True
    owner.save()
    client = Client(headers={"Authorization": f"Bearer {tokens.create(owner, 'test')}"})
    client.force_login(owner)

    urls = [endpoint.url(world) for endpoint in endpoints() if endpoint.method == "GET"]
    urls += [
        endpoint.url(world | {"table": "classes"})
        for endpoint in endpoints()
        if "<" in endpoint.route or "{" in endpoint.route
    ]
    urls += [f"/collections/{collection.pk}/images/?class={world['classes']}"]
    responses = [client.get(url) for url in dict.fromkeys(urls)]
    responses.append(client.post(f"/public/{collection.pk}/", {"photo": photo()}))
    # A toast repeats the name on the next page.
    responses.append(client.post(f"/classes/{world['classes']}/delete/", follow=True))
    shown_in = {check(response, name) for response in responses}
    assert shown_in >= {"text/html", "text/csv", "application/zip", "application/json"}
