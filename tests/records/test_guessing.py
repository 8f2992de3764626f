import random
from datetime import date

import pytest

from recognition.records import guessing, parsing


@pytest.mark.parametrize(
    ("text", "value", "has_currency"),
    [
        ("1 299,00 kr", 1299, True),
        ("1\u202f299,50\xa0€", 1299.5, True),
        ("$4.50", 4.5, True),
        ("$1,299", 1299, True),
        ("-$3", -3, True),
        ("$-3", -3, True),
        ("R$ 1.234,56", 1234.56, True),
        ("CHF 1’250.–", 1250, True),
        ("kr. 49,95", 49.95, True),
        ("1.299,-", 1299, True),
        ("49:-", 49, True),
        ("₹1,23,456", 123456, True),
        ("1200円", 1200, True),
        ("USD 12", 12, True),
        ("1.234.567", 1234567, False),
        ("0,125", 0.125, False),
        (".5", 0.5, False),
        ("$.99", 0.99, True),
        ("−7", -7, False),
        ("12%", 12, False),
    ],
)
def test_amounts(text, value, has_currency):
    assert parsing.amount(text) == (value, has_currency)


@pytest.mark.parametrize(
    "text", ["", "ABC 123", "12 kg", "1,2,3", "1.2.2020", "10-20", "1e5", "070 123 45 67", "nan", "9" * 400]
)
def test_what_is_no_amount(text):
    assert parsing.amount(text) is None


def test_a_column_in_any_convention_reads_back():
    rng = random.Random(0)
    for _ in range(200):
        group, mark = rng.choice([",.", ".,", " ,", " .", "'."])
        values = [rng.randrange(10 ** rng.randint(1, 9)) / 100 for _ in range(3)] + [
            rng.randrange(1000, 10**6)
        ]
        numbers = [f"{each:,.2f}" if isinstance(each, float) else f"{each:,}" for each in values]
        form = rng.choice(["{} kr", "${}", "{}", "EUR {}"])
        texts = [form.format(each.translate(str.maketrans(",.", group + mark))) for each in numbers]
        guessed = guessing.settings("Price", texts)
        assert guessed["type"] == "money"
        assert [parsing.amount(text, guessed["decimal_comma"]).value for text in texts] == values


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2026-03-14", date(2026, 3, 14)),
        ("2026-03-14T09:30:00Z", date(2026, 3, 14)),
        ("14.3.2026", date(2026, 3, 14)),
        ("3/14/2026 9:30 PM", date(2026, 3, 14)),
        ("03/04/2026", date(2026, 4, 3)),
        ("March 14th, 2026", date(2026, 3, 14)),
        ("14-Mar-2026", date(2026, 3, 14)),
        ("May 1893", date(1893, 5, 1)),
        ("1893", date(1893, 1, 1)),
        ("2026-02-30", None),
        ("0000", None),
        ("Lot 1893", None),
    ],
)
def test_dates(text, expected):
    assert parsing.date(text) == expected


@pytest.mark.parametrize(
    ("heading", "cells", "expected"),
    [
        ("Belopp", ["1 299,00 kr", "12,50 kr", "-"], {"type": "money", "decimal_comma": True}),
        ("UnitPrice", ["4.5", "on request", "12"], {"type": "money", "decimal_comma": False}),
        ("Pris", ["1.299", "2.500"], {"type": "money", "decimal_comma": True}),
        ("Weight", ["1.299", "2.500"], {"type": "number", "decimal_comma": False}),
        ("Stock", ["0", "12", "0.5"], {"type": "number"}),
        ("Shelf", ["12", "007", "31"], {"type": "text"}),
        ("Number", ["7310008123456"], {"type": "text", "is_barcode": False}),
        ("EAN-13", ["7310008123456"], {"type": "text", "is_barcode": True}),
        ("Item no.", ["12", "13"], {"type": "text"}),
        ("Price band", ["low", "high"], {"type": "text"}),
        ("Added", ["03/04/2026", "03/14/2026"], {"type": "date", "day_first": False}),
        ("Made", ["1893", "1910-05-02"], {"type": "date"}),
        ("Page", ["https://example.org/a", "www.example.org"], {"type": "link"}),
        ("Page", ["javascript:alert(1)"], {"type": "text"}),
    ],
)
def test_types(heading, cells, expected):
    assert expected.items() <= guessing.settings(heading, cells).items()


def test_the_title_is_never_someones_or_a_files_name():
    assert guessing.title(["Supplier name", "File name", "Product", "Product Name"]) == "Product Name"
    assert guessing.title(["Name", "Title"]) == "Title"
    assert guessing.title(["Artist name", "Notes"]) is None
