import io
import sqlite3
import threading

import pytest
from django.db import OperationalError, connection
from django.urls import reverse

from recognition.searching import concurrency, recognizers
from recognition.searching.barcodes import KnownCodes
from recognition.teams import tokens
from searchsite.server_errors import ServerErrorMiddleware


def test_a_limiter_runs_some_keeps_some_waiting_and_refuses_the_rest():
    limiter, ran, refused = concurrency.SearchLimiter(running=1, admitted=2), [], threading.Event()

    def search():
        try:
            with limiter.slot():
                ran.append(True)
        except concurrency.Busy:
            refused.set()

    others = [threading.Thread(target=search) for _ in range(2)]
    with limiter.slot():
        for thread in others:
            thread.start()
        assert refused.wait(120)
        assert not ran
    for thread in others:
        thread.join()
    assert len(ran) == 1


def test_a_failed_search_gives_up_its_turn():
    limiter = concurrency.SearchLimiter(running=1, admitted=1)
    for _ in range(2):
        with pytest.raises(KeyError), limiter.slot():
            raise KeyError


def test_one_search_too_many_gets_a_503_by_the_api_and_on_a_page(client, collection, owner, monkeypatch):
    current = recognizers.Current(None, 1, None, "", KnownCodes())
    monkeypatch.setattr(recognizers, "current", lambda _: current)
    monkeypatch.setattr(concurrency, "limiter", concurrency.SearchLimiter(running=1, admitted=1))
    collection.public_search = True
    collection.save()
    with concurrency.slot():
        answer = client.post(
            f"/api/v1/collections/{collection.pk}/search",
            {"image": io.BytesIO(b"photo")},
            headers={"Authorization": f"Bearer {tokens.create(owner, 'test')}"},
        )
        public = reverse("public_search", args=[collection.pk])
        page = client.post(public, {"photo": io.BytesIO(b"photo")}, headers={"Accept": "text/html"})
    assert (answer.status_code, answer.json()["code"], answer["Retry-After"]) == (503, "busy", "1")
    assert page.status_code == 503 and "The server is busy" in page.text and "<html" in page.text


@pytest.mark.parametrize(("statement", "status"), [("CREATE TABLE t (a)", 507), ("SELECT nothing", None)])
def test_of_a_database_s_errors_only_a_full_one_is_explained(rf, statement, status):
    database = sqlite3.connect(":memory:")
    database.execute("PRAGMA max_page_count=1")
    with pytest.raises(OperationalError) as caught, connection.wrap_database_errors:
        database.execute(statement)
    response = ServerErrorMiddleware(print).process_exception(rf.get("/"), caught.value)
    assert getattr(response, "status_code", None) == status
