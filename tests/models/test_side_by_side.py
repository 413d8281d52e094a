import threading

import pytest

from distill.models.side_by_side import side_by_side


def test_jobs_after_the_first_run_together_and_answer_in_order():
    together = threading.Barrier(2, timeout=30)

    def work(number):
        if number:
            together.wait()
        return number * 10

    with side_by_side(work, range(5), threads=2) as results:
        assert list(results) == [0, 10, 20, 30, 40]


@pytest.mark.parametrize("threads", [1, 2])
def test_results_before_a_failure_arrive_and_the_failure_is_raised(threads):
    arrived = []
    with (
        pytest.raises(ZeroDivisionError),
        side_by_side(lambda number: 6 // number, [1, 2, 0, 3], threads) as results,
    ):
        arrived.extend(results)
    assert arrived == [6, 3]
