import io
import json

import pytest

from searchsite import wsgi
from tests.deployment.visits import Visitor
from tests.world import photo


@pytest.mark.servers
def test_a_chunked_body_arrives_whole(serve):
    site, token = serve()
    pieces = iter([b'{"name": ', b'"Shop"}'])
    assert Visitor(site.url, token).post("/collections", data=pieces).json()["name"] == "Shop"


def test_a_chunked_body_has_a_limit(data_dir, monkeypatch):
    monkeypatch.setattr(wsgi, "LIMIT", 5)
    environ = {"HTTP_TRANSFER_ENCODING": "chunked", "wsgi.input_terminated": True}
    environ["wsgi.input"] = io.BytesIO(bytes(6))
    statuses = []
    body = wsgi.with_lengths(None)(environ, lambda status, _: statuses.append(status[:3]))
    assert (statuses, json.loads(b"".join(body))["code"]) == (["413"], "too_large")


@pytest.mark.parametrize("area", ["10,10,200,200", "0,0,1", "0,0,nan,1", "left"])
def test_a_bad_area_is_explained_in_words(api, collection, area):
    answer = api.post(f"/collections/{collection.pk}/search", {"image": photo(), "area": area}).json()
    assert "such as 0.1,0.1,0.6,0.9" in answer["fields"]["area"]


def test_empty_fields_take_their_defaults(api, trained):
    empty = dict.fromkeys(["top", "scheme", "scoring", "threshold", "area", "keep"], "")
    assert api.post(f"/collections/{trained.pk}/search", {"image": photo(), **empty}).json()["match"] == "mug"
