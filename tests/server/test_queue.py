import pytest
from hypothesis import given, strategies as st

from dashboard.jobs.job import Job
from dashboard.jobs.queue import Queue
from dashboard.limits import Limits
from engine.messages import InputError


def queued(queue, owner, **options):
    job = Job(owner, "", print, **options)
    queue.check(job)
    queue.add(job)
    return job


def drain(queue):
    order = []
    while job := queue.take():
        queue.running.remove(job)
        order.append(job)
    return order


@given(st.lists(st.sampled_from("abc"), max_size=20))
def test_visitors_take_turns_in_the_places_that_they_were_shown(owners):
    queue = Queue(Limits(each=20))
    jobs = [queued(queue, owner) for owner in owners]
    shown = sorted(jobs, key=queue.place)
    rounds = [owners[:at].count(owner) for at, owner in enumerate(owners)]
    assert drain(queue) == shown == sorted(jobs, key=lambda job: rounds[jobs.index(job)])


def test_a_newcomer_goes_next_but_cannot_starve_the_others():
    queue = Queue(Limits())
    for _ in range(5):
        queued(queue, "early")
    order = []
    for _ in range(8):
        order.append(queue.take().owner)
        if not any(job.owner == "late" for job in queue.waiting):
            queued(queue, "late")
        queue.running.clear()
    assert order == ["early", "late"] * 4


def test_runs_leave_workers_to_interactive_jobs():
    queue = Queue(Limits(jobs=2))
    long = [queued(queue, owner) for owner in "abc"]
    assert [queue.take() for _ in range(3)] == [*long[:2], None]
    step = queued(queue, "d", kind="step")
    assert (queue.place(step), queue.place(long[2])) == (1, 1)
    assert queue.take() is step


def test_no_visitors_analyses_take_every_worker():
    queue = Queue(Limits())
    first, second, _ = (queued(queue, "a", kind="analysis") for _ in range(3))
    assert [queue.take() for _ in range(3)] == [first, second, None]
    step = queued(queue, "a", kind="step")
    assert queue.take() is step


@given(st.permutations(["run", "run", "analysis", "analysis", "analysis", "take", "take"]))
def test_a_step_finds_a_worker_in_whatever_order_runs_and_analyses_came(events):
    queue = Queue(Limits())
    for event in [*events, "take", "take", "take"]:
        queue.take() if event == "take" else queued(queue, "a", kind=event)
    assert len(queue.running) == queue.workers - 1


def test_a_run_goes_before_a_pages_second_analysis():
    queue = Queue(Limits())
    first, _, run = (queued(queue, "a", kind=kind) for kind in ("analysis", "analysis", "run"))
    assert [queue.take() for _ in range(3)] == [first, run, None]


def test_a_guest_of_a_personal_dashboard_is_capped_as_in_a_public_demo():
    queue = Queue(Limits())
    for owner in ["guest:1"] * 2 + ["administrator"] * 3:
        queued(queue, owner)
    with pytest.raises(InputError, match="You have 2 jobs"):
        queued(queue, "guest:1")
    assert [queue.limits.of(name).seconds for name in ("guest:1", "administrator")] == [120, None]


def test_the_queue_is_bounded_for_each_and_for_all():
    queue = Queue(Limits(each=2, queue=3))
    queued(queue, "a"), queued(queue, "a")
    with pytest.raises(InputError, match="You have 2 jobs"):
        queued(queue, "a")
    queued(queue, "b")
    with pytest.raises(InputError, match="queue is full"):
        queued(queue, "c")
    assert queue.place(queued(queue, "a", kind="step")) == 1
