import io
import os
import re
import shutil

import numpy as np
import pytest
from django.conf import settings
from django.utils import timezone
from PIL import Image
from pydantic import ValidationError

from recognition.indexing import index_new_images
from recognition.models import Collection, Query
from recognition.pictures.decoding import UnreadableImage
from recognition.searching import queries
from recognition.searching.recognizers import NotSearchable
from recognition.searching.search import search
from recognition.storage import folders, previews
from recognition.vision.settings import SearchOptions
from tests.pictures import another_view, encoded, textured


def photo(seed):
    return io.BytesIO(encoded(another_view(textured(seed))))


def book_on_the_right():
    scene = Image.new("RGB", (1600, 600), "grey")
    scene.paste(textured(1).resize((640, 480)), (900, 60))
    return io.BytesIO(encoded(scene))


def test_the_json_has_exactly_the_documented_keys(trained):
    table = (settings.BASE_DIR / "docs" / "commands.md").read_text().split("## search")[1].split("\n## ")[0]
    first_cells = " ".join(re.findall(r"^\| (`.*?) \|", table, re.MULTILINE))
    assert search(trained, photo(1)).as_json().keys() == set(re.findall(r"`(\w+)`", first_cells))


def test_a_result_is_stored_with_its_format_and_opens_without_one(trained, owner):
    query = queries.create(trained, owner, photo(1))
    assert query.answer.pop("format") == 1
    del query.answer["candidates"]
    assert (query.result.match, query.result.candidates) == ("book", [])
    assert query.result.as_json() == query.answer
    query.answer["format"] = 2
    with pytest.raises(ValidationError):
        _ = query.result


def test_the_result_ranks_classes_and_images(trained):
    result = search(trained, photo(1), SearchOptions(top=3), maps=True)
    assert result.match == result.classes[0].name == result.regions[0].class_name == "book"
    assert {image.name for image in result.images[:2]} == {"book-0.jpg", "book-1.jpg"}
    assert (len(result.classes), len(result.images), result.stages[0]) == (3, 3, "sift")


def test_a_blank_picture_is_no_match_with_a_reason(trained):
    result = search(trained, io.BytesIO(encoded(Image.new("RGB", (300, 300), "white"))))
    assert (result.match, result.reason) == (None, "blank")
    assert "blank" in result.message


def test_an_untrained_collection_says_so(filled):
    with pytest.raises(NotSearchable, match="not been trained"):
        search(filled, photo(0))


def test_a_missing_model_is_never_answered_from(trained):
    shutil.rmtree(folders.local(trained.active_version.folder))
    with pytest.raises(NotSearchable, match="being rebuilt"):
        search(trained, photo(0))


def test_a_relabel_and_a_delete_show_in_the_very_next_search(trained):
    assert search(trained, photo(0)).match == "mug"
    mugs = trained.images.filter(name__startswith="mug")
    mugs.update(image_class=trained.classes.create(name="cup"))
    trained.mark_changed()
    assert search(trained, photo(0)).match == "cup"
    mugs.update(trashed_at=timezone.now())
    trained.mark_changed()
    assert {image.class_name for image in search(trained, photo(0)).images} == {"book", "lamp"}


def test_a_new_unlabelled_image_is_found_with_no_retrain(trained, add_image):
    assert not search(trained, photo(9)).matched
    image = add_image(textured(9))
    index_new_images(trained)
    result = search(trained, photo(9))
    assert (result.match, result.match_image.id, result.images[0].class_name) == (
        None,
        image.pk,
        None,
    )


def test_segments_stay_few_and_hold_each_image_once(trained, add_image):
    added = []
    for seed in range(10, 22):
        added.append(add_image(textured(seed), str(seed)).pk)
        index_new_images(trained)
    segments = trained.active_version.segments.all()
    assert len(segments) <= 5
    assert sorted(pk for segment in segments for pk in segment.image_ids) == added
    assert search(trained, photo(10)).match == "10"


def test_the_collections_threshold_applies(trained):
    Collection.objects.update(threshold=0)
    assert search(trained, photo(9)).matched


def test_a_warm_search_asks_five_queries(trained, django_assert_num_queries):
    search(trained, photo(0))
    with django_assert_num_queries(5):
        search(trained, photo(0), SearchOptions(top=200))


@pytest.mark.parametrize("area", [None, (0.5, 0.05, 1, 1)])
def test_coordinates_are_those_of_the_whole_full_size_picture(trained, owner, area):
    query = queries.create(trained, owner, book_on_the_right(), area=area)
    assert (query.width, query.height) == (1600, 600)
    assert query.result.regions[0].box == pytest.approx([900, 60, 1540, 540], abs=70)
    points = queries.matched_points(query, trained.images.get(name="book-0.jpg"))
    expected = np.array(points["stored"]) * (640, 480) + np.array([900, 60])
    assert np.median(np.abs(np.array(points["query"]) * (1600, 600) - expected)) < 3


def test_a_query_can_be_asked_again_for_a_part(trained, owner):
    query = queries.create(trained, owner, book_on_the_right())
    assert query.result.match == "book"
    queries.repeat(query, area=(0, 0, 0.5, 1))
    assert Query.objects.get().result.match is None


def test_an_unreadable_query_is_not_kept(trained, owner):
    with pytest.raises(UnreadableImage):
        queries.create(trained, owner, io.BytesIO(b"words"))
    assert not Query.objects.exists()


def test_an_expired_query_takes_its_pictures_with_it(trained, owner, data_dir):
    expired, kept = (queries.create(trained, owner, photo(0)) for _ in range(2))
    previews.open_preview(expired).close()
    Query.objects.filter(pk=expired.pk).update(expires_at=timezone.now())
    folder = data_dir / "files" / "queries"
    for path in folder.iterdir():
        os.utime(path, (0, 0))
    queries.delete_expired()
    assert [path.name for path in folder.iterdir()] == [str(kept.pk)]
