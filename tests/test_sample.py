import io

from recognition import sample
from recognition.searching.search import search


def test_each_query_gets_the_answer_that_its_title_promises(owner, run_jobs):
    collection = sample.create(owner)
    run_jobs()
    answers = {slug: search(collection, io.BytesIO(sample.query_picture(slug))) for slug in sample.QUERIES}
    assert [answers[slug].match for slug in ("tilted", "detail", "unknown")] == ["Palace", "Cat", None]
    assert sorted(region.class_name for region in answers["pair"].regions) == ["Astronaut", "Coffee cup"]


def test_each_user_gets_one_sample(owner, outsider):
    assert sample.create(owner) == sample.create(owner)
    assert sample.create(outsider).name == "Sample 2"
