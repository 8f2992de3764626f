"""One of everything that a site can hold, and every address of the site filled in to point at it."""

import io
import re
from dataclasses import dataclass

from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import URLResolver, get_resolver

from recognition import access, importing, sample
from recognition.api.v1 import api
from recognition.curation import boxes, offers
from recognition.importing import export
from recognition.models import BatchSearch, Role
from recognition.reports import export as report_export
from recognition.reports import runs as reports
from recognition.searching import queries
from recognition.teams import invitations, members, people, public, resets, shared_links, tokens, websites
from recognition.training import runs
from tests.pictures import another_view, encoded, textured
from tests.records import fill

PARAMETER = re.compile(r"<(?:\w+:)?(\w+)>|\{(\w+)\}")


def photo(seed=0, angle=12, name="photo.jpg"):
    return SimpleUploadedFile(name, encoded(another_view(textured(seed), angle)))


def populate(collection, owner, run_jobs, label="mug", file_name="photo.jpg"):
    """The value for each part of an address, by the word before it. Needs images of `textured(0)`."""
    options = importing.ImportOptions
    runs.start(collection, owner)
    run_jobs()
    done = importing.upload_at_once(collection, owner, [photo(0, 20, file_name)], options(label=label))
    run_jobs()
    importing.upload_at_once(collection, owner, [photo(0, 20, file_name)], options(label="another"))
    batch = importing.upload_at_once(collection, owner, [photo(name=file_name)], options(), model=BatchSearch)
    run_jobs()
    collection.refresh_from_db()
    collection.public_search = True
    collection.save()
    image = done.files.get().image
    fill(image.image_class, {"Name": label, label: "https://example.org/"})
    change = boxes.replace(image, [boxes.LabelledBox(label, (0.1, 0.1, 0.9, 0.9))], owner)
    query = queries.create(collection, owner, photo(), file_name)
    exported = export.start_export(collection, owner)
    reports.start_study(collection, "trees", owner)
    run_jobs()
    guest = type(owner).objects.create_user("guest")
    members.add(collection, "guest", Role.VIEWER)
    invitation, key = invitations.create(collection, owner, note=label)
    tokens.create(owner, label)
    access.create_collection("Elsewhere", None)
    return {
        **dict.fromkeys(["collections", "public"], collection.pk),
        **dict.fromkeys(["members", "people"], guest.pk),
        **dict.fromkeys(["exports", "jobs"], exported.pk),
        **dict.fromkeys(["samples", "search"], next(iter(sample.QUERIES))),
        "batches": batch.pk,
        "changes": change.pk,
        "classes": image.image_class_id,
        "conflicts": importing.conflicts(collection).get().pk,
        "fields": collection.fields.first().pk,
        "images": image.pk,
        "image_pk": image.pk,
        "imports": done.pk,
        "invitations": invitation.pk,
        "join": key,
        "kind": "needs_photos",
        "offers": offers.offer(query, right=True).pk,
        "other_id": collection.active_version_id,
        "pictures": public.search(collection, io.BytesIO(photo().read())).images[0].thumbnail.split("/")[3],
        "reports": collection.reports.first().pk,
        "reset": resets.create(guest, None),
        "searches": query.pk,
        "setup": people.new_setup_token(),
        "shared": shared_links.create(query).key,
        "studies": collection.studies.get().pk,
        "table": next(iter(report_export.TABLES)),
        "tokens": owner.api_tokens.get().pk,
        "versions": collection.active_version_id,
        "websites": websites.add(collection, "https://shop.example.com").pk,
    }


@dataclass(frozen=True)
class Endpoint:
    name: str
    method: str
    route: str

    @property
    def is_api(self):
        return self.name.startswith("api:")

    def url(self, world):
        def value(match):
            word_before = self.route[: match.start()].rstrip("/").rpartition("/")[2]
            if self.name.startswith("admin:"):
                return "1"
            return str(world.get(match[1] or match[2]) or world[word_before])

        return PARAMETER.sub(value, self.route)


def endpoints():
    """Every page of the URL configuration by GET and POST, and every operation of the API."""
    for name, route in _routes(get_resolver().url_patterns):
        yield from (Endpoint(name, method, route) for method in ("GET", "POST"))
    for route, operations in api.get_openapi_schema()["paths"].items():
        yield from (
            Endpoint(f"api:{op['operationId']}", method.upper(), route) for method, op in operations.items()
        )


def _routes(patterns, prefix="/", namespace=""):
    for each in patterns:
        # Only the admin has regular expressions: its list of an app's models, and its catch-all.
        route = prefix + re.sub(r".*\(\?P<.*", "recognition/", str(each.pattern))
        if not isinstance(each, URLResolver):
            yield namespace + (each.name or route), route
        elif each.namespace == "api":
            yield from _routes([p for p in each.url_patterns if "openapi" in (p.name or "")], route)
        else:
            yield from _routes(
                each.url_patterns, route, f"{each.namespace}:" if each.namespace else namespace
            )
