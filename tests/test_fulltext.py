"""SQLite and PostgreSQL find the same rows, before and after a restore."""

import json

import pytest

from tests import servers

FILL = """
from recognition.models import Collection, FieldValue
shop = Collection.objects.create(name="Shop")
field = shop.fields.create(name="Name")
texts = ["old", "bbdd_00062.jpg", "O'Brien & Søn", "МОЛОКО 3,2%", "gone", "x " * 600_000]
for number, text in enumerate(texts):
    FieldValue.objects.create(field=field, image_class=shop.classes.create(name=str(number)), text=text)
FieldValue.objects.filter(text="old").update(text="Crème Fraîche")
FieldValue.objects.filter(text="gone").delete()
"""
ASK = """
import json
from django.db import connection
from recognition import fulltext
from recognition.models import FieldValue
found = [fulltext.ids_having(FieldValue, word.rstrip("…"), word.endswith("…")).tolist() for word in {words}]
cursor, select = connection.cursor(), fulltext.having(FieldValue, "a", prefix=True)
if connection.vendor == "postgresql":
    cursor.execute("SET enable_seqscan = off; SET enable_indexscan = off")
cursor.execute(connection.ops.explain_query_prefix() + " " + select.sql, select.params)
plan = str(cursor.fetchall())
print(json.dumps([found, "fulltext_fieldvalue" in plan]))
"""
EXPECTED = {
    "CREME": [1],
    "fraî…": [1],
    "fraî": [],
    "00062": [2],
    "bbdd-0006…": [2],
    "o'brien": [3],
    "søn": [3],
    "МОЛОКО": [4],
    "old": [],
    "gone": [],
    "&…": [],
    "\\'\"!:*…": [],
}


@pytest.mark.servers
@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_words_are_found_through_the_index(database, request, tmp_path):
    environment = {}
    if database == "postgresql":
        environment["DATABASE_URL"] = servers.new_database(request.getfixturevalue("postgres"))
    site, ask = servers.Site(tmp_path, **environment), ASK.format(words=list(EXPECTED))
    site.command("check_data")
    assert json.loads(site.python(FILL + ask)) == [list(EXPECTED.values()), True]
    site.command("backup", tmp_path / "backup.tar")
    site.python("from recognition.models import FieldValue; FieldValue.objects.update(text='old')")
    site.command("restore", tmp_path / "backup.tar", "--replace")
    assert json.loads(site.python(ask)) == [list(EXPECTED.values()), True]
