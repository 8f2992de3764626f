import pytest
from django.urls import reverse
from django.utils import timezone

from recognition.forms.training import TrainingForm
from recognition.jobs import control, kinds
from recognition.jobs.inline import run_here
from recognition.jobs.kinds import Queue
from recognition.models import BatchSearch, Job, Worker
from recognition.reports import headlines
from recognition.training import runs
from tests.views.test_access import ALLOWED, FORBIDDEN, HIDDEN, SIGN_IN, check


@pytest.fixture
def two(filled):
    for depth in (6, 3):
        run_here(
            kinds.TRAIN, filled, kinds.TrainingArguments(choices={"descriptors": ["sift"], "depth": depth})
        )
    return list(filled.versions.order_by("number"))


def filled_in(**changes):
    return {field.name: field.initial for field in TrainingForm(None, {})} | changes


def test_only_editors_train_and_see_jobs(two, collection, outsider, teammate, editor):
    job = collection.jobs.first()
    pages = [
        *[("get", n, collection.pk) for n in ("versions", "training_settings", "compare_versions")],
        *[("get", "collection_jobs", collection.pk), ("get", "version", two[0].pk), ("get", "job", job.pk)],
        *[("post", name, job.pk) for name in ("cancel_job", "retry_job")],
        *[("post", name, two[0].pk) for name in ("activate_version", "delete_version")],
        *[("post", name, collection.pk) for name in ("retrain", "pin_version", "prune_versions")],
    ]
    check(pages, {None: SIGN_IN, outsider: HIDDEN, teammate: FORBIDDEN, editor: ALLOWED})


def test_the_form_keeps_only_what_differs(db):
    form = TrainingForm(filled_in(depth=3, words=64), {})
    assert form.is_valid()
    assert form.chosen == {"depth": 3, "classifier": {"words": 64}}
    assert TrainingForm(None, form.chosen)["words"].initial == 64
    assert all(field.label and field.help_text for field in form)


@pytest.mark.parametrize("bad", [{"depth": 0}, {"words": "many"}, {"scoring": "x"}, {"descriptors": []}])
def test_a_bad_setting_is_marked_and_starts_nothing(as_owner, filled, bad):
    response = as_owner.post(reverse("training_settings", args=[filled.pk]), filled_in(**bad))
    assert response.context["form"].errors.keys() == bad.keys()
    assert not Job.objects.exists()


@pytest.mark.parametrize(
    ("old_right", "new_right", "verdict"),
    [(10, 20, "Version 2 is better"), (20, 10, "Version 1 is better"), (18, 20, "Neither is clearly better")],
)
def test_a_comparison_has_a_plain_verdict(as_owner, two, monkeypatch, old_right, new_right, verdict):
    results = [{image: image < right for image in range(20)} for right in (old_right, new_right)]
    monkeypatch.setattr(headlines, "compare", lambda old, new: headlines.paired(*results))
    page = as_owner.get(reverse("compare_versions", args=[two[0].collection_id]), {"a": "2", "b": "x"})
    assert verdict in page.text
    assert page.context["contrast"].settings == [("Tree depth", "6", "3")]


def test_a_waiting_job_says_when_no_worker_is_alive(as_owner, filled):
    job = runs.start(filled)
    pages = [("jobs",), ("job", job.pk), ("collection_jobs", filled.pk), ("versions", filled.pk)]

    def warnings():
        return {"No worker is running" in as_owner.get(reverse(name, args=pk)).text for name, *pk in pages}

    assert warnings() == {True}
    Worker.objects.bulk_create(Worker(name="w", queue=queue, seen_at=timezone.now()) for queue in Queue)
    assert warnings() == {False}


def test_cancel_and_retry_return_only_to_this_site(as_owner, filled):
    job = runs.start(filled)
    assert as_owner.post(reverse("cancel_job", args=[job.pk]), {"next": "/jobs/"}).url == "/jobs/"
    assert Job.objects.get().state == "cancelled"
    response = as_owner.post(reverse("retry_job", args=[job.pk]), {"next": "//example.com/"})
    assert (response.url, Job.objects.get().state) == (reverse("job", args=[job.pk]), "queued")


def test_the_site_lists_neither_others_collections_nor_their_batch_searches(
    client, filled, owner, editor, outsider
):
    shared, private = runs.start(filled), control.enqueue(kinds.EXPORT, filled)
    BatchSearch.objects.create(collection=filled, created_by=owner, job=private)
    for user, seen in {owner: [private, shared], editor: [shared], outsider: []}.items():
        client.force_login(user)
        assert list(client.get(reverse("jobs")).context["page"]) == seen
        assert client.get(reverse("job", args=[private.pk])).status_code == (200 if user == owner else 404)


def test_the_list_of_jobs_makes_no_query_a_row(as_owner, filled, owner, django_assert_max_num_queries):
    for _ in range(20):
        control.enqueue(kinds.TRAIN, filled, user=owner)
    with django_assert_max_num_queries(10):
        as_owner.get(reverse("jobs"))
