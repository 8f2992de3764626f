import io

import numpy as np
import tifffile

from recognition.pictures.decoding import decode
from recognition.sources.options import ImportOptions
from recognition.sources.planning import list_path, make_plan
from tests.files import plan_of, write

PAGES = np.random.default_rng(0).integers(256, size=(3, 20, 30, 3), dtype=np.uint8)


def scan():
    stream = io.BytesIO()
    with tifffile.TiffWriter(stream) as writer:
        writer.write(PAGES[0])
        writer.write(PAGES[0, ::2, ::2], subfiletype=1)
        writer.write(PAGES[1])
        writer.write(PAGES[2])
    return stream.getvalue()


def test_every_page_of_a_tiff_is_an_image_of_one_group():
    entries = plan_of("maps/b.jpg", {"deeds/a.tif": scan()}).entries[1:]
    assert [entry.name for entry in entries] == ["a.tif", "a (page 2).tif", "a (page 3).tif"]
    assert {(entry.label, entry.group) for entry in entries} == {("deeds", "deeds/a.tif")}
    assert np.array_equal([decode(entry.file.open()).rgb for entry in entries], PAGES)
    assert entries[1].file.read() == entries[1].file.read()


def test_pages_that_are_not_indexed_in_place_are_counted(tmp_path):
    plan = make_plan(list_path(write(tmp_path, {"a.tif": scan()})), ImportOptions())
    assert (len(plan.entries), plan.notes[-1]) == (1, "Not used: 2 pages.")
