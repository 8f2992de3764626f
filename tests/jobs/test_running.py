import errno
from datetime import timedelta

import pytest
from django.utils import timezone
from django.utils.module_loading import import_string

from recognition.errors import UserError
from recognition.jobs import control, kinds, schedule
from recognition.jobs.inline import run_here
from recognition.jobs.running import run_step
from recognition.jobs.work import PlannedStep, shutting_down
from recognition.models import Job
from tests.jobs.chores import CHORE, Count


def two_rounds(work):
    return [
        [PlannedStep("A", Count(n=1)), PlannedStep("B", Count(n=2), weight=2)],
        [PlannedStep("C", Count(n=3))],
    ]


def raising(error):
    def run(work):
        raise error

    return run


def test_a_round_is_sent_only_once_the_one_before_is_done(collection, define, sent):
    define(plan=two_rounds)
    job = control.enqueue(CHORE, collection)
    run_step(sent[0])
    a, b, c = job.steps.filter(round__gt=0).values_list("pk", flat=True)
    assert sent[1:] == [a, b]
    assert schedule.claim(c) is None
    run_step(b)
    job.refresh_from_db()
    assert (job.state, job.progress, sent[1:]) == ("running", pytest.approx(0.5), [a, b])
    run_step(a)
    assert sent[1:] == [a, b, c]
    run_step(c)
    job.refresh_from_db()
    assert (job.state, job.progress) == ("done", 1)


def test_a_message_delivered_twice_runs_once(collection, define, sent):
    runs = []
    define(lambda work: (runs.append(1), run_step(work.step.pk)))
    control.enqueue(CHORE, collection)
    run_step(sent[0])
    run_step(sent[0])
    assert runs == [1]


def test_jobs_of_a_kind_take_turns_in_order(collection, define, sent):
    first, second = (control.enqueue(CHORE, collection).steps.get().pk for _ in range(2))
    assert sent == [first]
    claims = []
    define(lambda work: claims.append(schedule.claim(second)))
    run_step(first)
    assert (claims, sent) == ([None], [first, second])


def test_a_command_does_not_wait_for_a_job_that_no_worker_has_begun(collection, define, sent):
    waiting = control.enqueue(CHORE, collection)
    assert run_here(CHORE, collection).state == "done"
    assert list(Job.objects.active()) == [waiting]


@pytest.mark.parametrize(
    ("error", "reason"),
    [
        (UserError("The zip is empty."), "The zip is empty."),
        (OSError(errno.ENOSPC, "No space left on device"), "No space left on device"),
        (MemoryError(), "out of memory"),
        (KeyError("x"), "KeyError: 'x'"),
    ],
)
def test_a_failure_says_why(collection, define, error, reason):
    define(raising(error), two_rounds)
    job = run_here(CHORE, collection)
    assert job.state == "failed"
    assert reason in job.error
    assert job.log.count(reason) == 1


def test_a_waiting_job_is_cancelled_at_once(collection, define, sent):
    job = control.enqueue(CHORE, collection)
    control.cancel(job)
    assert job.state == "cancelled"
    assert schedule.claim(sent[0]) is None


def test_a_running_job_stops_at_its_next_report(collection, define):
    reached = []

    def run(work):
        control.cancel(work.job)
        reached.append(work.job.state)
        work.progress(0.5)
        reached.append("the end")

    define(run)
    assert run_here(CHORE, collection).state == "cancelled"
    assert reached == ["running"]


def test_retry_starts_a_failed_job_again_and_leaves_a_finished_one(collection, define, run_jobs):
    define(raising(UserError("No.")))
    job = run_here(CHORE, collection)
    define()
    control.retry(job)
    assert (job.state, job.error, job.queue) == ("queued", "", "imports")
    run_jobs()
    control.retry(job)
    assert job.state == "done"


def test_a_collection_may_be_deleted_under_its_job(collection, define):
    define(lambda work: (collection.delete(), work.progress(0.5)))
    with pytest.raises(UserError, match="deleted"):
        run_here(CHORE, collection)


def test_a_worker_that_shuts_down_gives_its_step_back(collection, define, sent):
    define(lambda work: (shutting_down.set(), work.progress(0.5)))
    job = control.enqueue(CHORE, collection)
    try:
        run_step(sent[0])
    finally:
        shutting_down.clear()
    assert list(job.steps.values_list("state", "attempts")) == [("queued", 0)]


def test_stage_progress_and_result_reach_the_row(collection, define):
    seen = []

    def run(work):
        work.progress(0.25, "Reading")
        seen.extend(Job.objects.values_list("stage", "progress"))
        work.save_result(Count(n=3))

    define(run)
    assert run_here(CHORE, collection).result == {"n": 3}
    assert seen == [("Reading", pytest.approx(0.25))]


@pytest.mark.parametrize("kind", kinds.ALL, ids=lambda kind: kind.name)
def test_each_kind_names_functions_that_exist(kind):
    assert all(callable(import_string(path)) for path in (kind.run, kind.plan) if path)


def test_arguments_stored_by_the_first_release_are_read():
    assert kinds.IMPORT.arguments_of(Job(arguments={"import": 7})).import_id == 7
    assert kinds.STUDY.arguments_of(Job(arguments={"version": 3, "kind": "trees"})).kind.label
    assert not kinds.TRAIN.arguments_of(Job(arguments={})).automatic


def test_time_left_follows_the_pace_so_far():
    job = Job(state="running", progress=0.25, started_at=timezone.now() - timedelta(hours=1))
    assert job.time_left / timedelta(hours=1) == pytest.approx(3, abs=0.01)
