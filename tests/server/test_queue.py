import pytest
from hypothesis import given, strategies as st

from dashboard.jobs.job import Job
from dashboard.jobs.queue import MOST_PAUSES, QUICK_SECONDS, Queue
from dashboard.serving.limits import Limits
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


def test_long_jobs_leave_a_worker_to_quick_ones():
    queue = Queue(Limits(jobs=2))
    long = [queued(queue, owner) for owner in "abc"]
    assert [queue.take() for _ in range(3)] == [*long[:2], None]
    step = queued(queue, "d", quick=True)
    assert (queue.place(step), queue.place(long[2])) == (1, 1)
    assert queue.take() is step


def test_a_slow_step_makes_way_only_when_a_quick_one_waits():
    queue = Queue(Limits())
    long, slow = queued(queue, "a"), queued(queue, "b", quick=True)
    queue.take(), queue.take()
    long.seconds = slow.seconds = QUICK_SECONDS + 1
    queue.make_way()
    assert not slow.pausing
    step = queued(queue, "c", quick=True)
    queue.make_way()
    assert (long.pausing, slow.pausing) == (False, True)
    queue.running.remove(slow)
    queue.put_back(slow)
    assert drain(queue) == [step, slow]

    slow.pauses = MOST_PAUSES
    queue.put_back(slow)
    assert queue.take() is None
    queue.running.remove(long)
    assert queue.take() is slow


def test_the_queue_is_bounded_for_each_and_for_all():
    queue = Queue(Limits(each=2, queue=3))
    queued(queue, "a"), queued(queue, "a")
    with pytest.raises(InputError, match="You have 2 jobs"):
        queued(queue, "a")
    queued(queue, "b")
    with pytest.raises(InputError, match="queue is full"):
        queued(queue, "c")
    assert queue.place(queued(queue, "a", quick=True)) == 1
