import threading

import pytest

from distill.models.side_by_side import giving_way, side_by_side


def test_jobs_wait_for_models_together_but_run_their_own_code_one_at_a_time():
    both_waiting, running = threading.Barrier(2, timeout=30), threading.Lock()

    def work(number):
        with giving_way():
            both_waiting.wait()
        assert running.acquire(blocking=False)
        threading.Event().wait(0.01)  # which would let the other thread in
        running.release()
        return number * 10

    with side_by_side(work, range(6), threads=2) as results:
        assert list(results) == [0, 10, 20, 30, 40, 50]


@pytest.mark.parametrize("threads", [1, 2])
def test_results_before_a_failure_arrive_and_the_failure_is_raised(threads):
    arrived = []
    with (
        pytest.raises(ZeroDivisionError),
        side_by_side(lambda number: 6 // number, [1, 2, 0, 3], threads) as results,
    ):
        arrived.extend(results)
    assert arrived == [6, 3]
