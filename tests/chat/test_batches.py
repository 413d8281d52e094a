"""The Batch API and batch files: nothing is lost, and nothing is paid for twice."""

import json

import pytest

from distill.analysts.chat.batches import erase_users
from distill.analysts.choosing import Limits
from distill.errors import DistillError, UsageError
from tests.chat.bench import Echo, echoes
from tests.mock_openai import DROP, error, text

PRICE = "prices.mock = { input = 10, output = 100 }\n"


@pytest.fixture(params=["batch", "files"])
def mode(request):
    return request.param


def answer(bench):
    bench.server.end_batches()
    bench.server.answer_files(bench.workspace.root)


def run_to_the_end(bench, jobs, toml="", **options):
    """The last outcome, and how many rounds it took."""
    for rounds in range(12):
        if not (outcome := bench.run(jobs, toml, **options)).paused:
            return outcome, rounds
        answer(bench)
    raise AssertionError("it never ends")


def on_disk(bench):
    return {path.name: path.read_bytes() for path in bench.workspace.batches.glob("*")}


def test_a_waiting_batch_is_not_sent_again_and_leaves_nothing_behind(bench, server, mode):
    jobs = echoes(users=3, each=2)
    first, waiting = bench.run(jobs, mode=mode), on_disk(bench)
    assert first.replies is None and "3 requests" in first.paused
    assert bench.run(jobs, mode=mode).paused == first.paused
    assert on_disk(bench) == waiting and not server.chats
    answer(bench)
    last = bench.run(jobs, mode=mode)
    assert last.echoed(jobs) and last.paused is None and last.analyst.answered == {"echoes": 6}
    assert len(server.chats) == 3
    assert not on_disk(bench) and not server.files


def test_new_jobs_get_a_batch_of_their_own(bench, server, mode):
    bench.run(echoes(users=2), mode=mode)
    bench.run(echoes(users=3), mode=mode)
    answer(bench)
    assert bench.run(echoes(users=3), mode=mode).echoed(echoes(users=3))
    assert len(server.chats) == 3


def test_only_the_failed_part_is_asked_for_again(bench, server, mode):
    server.script, jobs = [None, error(500), text("Blah."), None], echoes(users=4)
    outcome, rounds = run_to_the_end(bench, jobs, mode=mode)
    assert outcome.echoed(jobs) and (rounds, len(server.chats)) == (2, 6)


def test_a_job_that_always_fails_is_set_aside_and_tried_again_later(bench, server, mode):
    server.always = lambda chat: text("Blah.") if "u1" in str(chat.data) else None
    outcome, rounds = run_to_the_end(bench, echoes(users=2), mode=mode)
    assert [reply is None for reply in outcome.replies] == [False, True] and rounds == 3
    server.always = None
    assert run_to_the_end(bench, echoes(users=2), mode=mode)[0].echoed(echoes(users=2))


def test_a_job_that_was_set_aside_stays_so_while_its_user_waits(bench, server, mode):
    bad, later = Echo("u", ("bad",)), Echo("u", ("later",))
    server.always = lambda chat: text("Blah.") if "bad" in str(chat.data) else None
    for _ in range(3):
        bench.run([bad], mode=mode)
        answer(bench)
    bench.run([bad, later], mode=mode)
    answer(bench)
    assert bench.run([bad, later], mode=mode).replies[1].lines == ["later"]


def test_windows_share_a_round(bench, mode):
    job = Echo("u", tuple(f"Line {n} says something of its own." for n in range(600)))
    outcome, rounds = run_to_the_end(bench, [job], mode=mode, context_tokens=2000)
    assert outcome.echoed([job]) and rounds == 1


def test_a_rejected_parameter_is_left_out_of_the_next_round(bench, server, mode):
    server.always = lambda c: error(400, "No temperature") if "temperature" in c.body else None
    outcome, rounds = run_to_the_end(bench, echoes(users=2, each=2), mode=mode)
    assert outcome.echoed(echoes(users=2, each=2)) and (rounds, len(server.chats)) == (2, 4)


def test_a_cap_counts_the_batches_that_are_still_open(bench, server, mode):
    for _ in range(2):
        assert (
            "--max-calls"
            in bench.run(echoes(users=5), limits=Limits(max_calls=2), mode=mode).paused
        )
    answer(bench)
    assert len(server.chats) == 2


def test_a_batch_costs_half_and_its_worst_fits_the_cap(bench, server):
    bench.run(echoes(users=9), PRICE, Limits(max_cost=0.25), mode="batch")
    server.always = text('{"lines":[]}', usage={"prompt_tokens": 100, "completion_tokens": 1000})
    answer(bench)
    spent = bench.run(echoes(users=9), PRICE, mode="batch").analyst.usage()["echoes"]
    assert spent["requests"] == 4 and spent["cost"] == pytest.approx(4 * 0.101 / 2)


def test_the_accounts_queue_limit_is_kept(bench):
    outcome, rounds = run_to_the_end(bench, echoes(users=3), mode="batch", max_batch_tokens=1)
    assert outcome.echoed(echoes(users=3)) and rounds == 3


@pytest.mark.parametrize("status", ["expired", "cancelled"])
def test_an_unfinished_batch_keeps_what_it_finished(bench, server, status):
    jobs = echoes(users=6)
    for _ in jobs:
        bench.run(jobs, mode="batch")
        server.end_batches(status, finished=1)
    assert bench.run(jobs, mode="batch").echoed(jobs)
    assert len(server.chats) == 6


def test_a_batch_that_fails_whole_is_reported_and_then_submitted_again(bench, server):
    bench.run(echoes(), mode="batch")
    server.batches[0] |= {"status": "failed", "errors": {"data": [{"code": "model_not_found"}]}}
    with pytest.raises(DistillError, match="model_not_found"):
        bench.run(echoes(), mode="batch")
    assert run_to_the_end(bench, echoes(), mode="batch")[0].echoed(echoes())


@pytest.mark.parametrize("retries", [0, 2])
@pytest.mark.parametrize("got_through", [True, False])
def test_a_batch_whose_confirmation_is_lost_exists_once(bench, server, retries, got_through):
    def lose_it(method, path, serve):
        if (method, path) != ("POST", "/v1/batches"):
            return serve()
        server.intercept = lambda method, path, serve: serve()
        if got_through:
            serve()
        return DROP

    server.intercept = lose_it
    if not retries:
        with pytest.raises(DistillError, match="dropped"):
            bench.run(echoes(), mode="batch", retries=0)
    assert run_to_the_end(bench, echoes(), mode="batch")[0].echoed(echoes())
    assert len(server.batches) == 1 and not server.files


def test_a_paid_batch_is_awaited_after_a_change_to_live(bench, server):
    bench.run(echoes(), mode="batch")
    assert bench.run(echoes()).paused and not server.chats


def test_batch_files_are_not_awaited_after_a_change_to_live(bench):
    bench.run(echoes(), mode="files")
    assert bench.run(echoes()).echoed(echoes())
    bench.run(echoes())
    assert not on_disk(bench)


def test_a_server_without_the_batch_api_is_named(bench, server):
    server.intercept = lambda method, path, serve: error(404)
    with pytest.raises(UsageError, match="no Batch API"):
        bench.run(echoes(), mode="batch")


def requests_file(bench):
    (path,) = bench.workspace.batches.glob("*.requests.jsonl")
    return path


def responses_file(bench):
    return bench.workspace.batches / requests_file(bench).name.replace("requests", "responses")


def test_batch_files_are_in_openais_format_and_need_no_server(bench, server):
    server.intercept = lambda method, path, serve: pytest.fail("no request may be made")
    bench.run(echoes(), mode="files")
    line = json.loads(requests_file(bench).read_bytes())
    assert list(line) == ["custom_id", "method", "url", "body"]
    assert (line["method"], line["url"]) == ("POST", "/v1/chat/completions")


def test_a_deleted_requests_file_is_written_again(bench):
    bench.run(echoes(), mode="files")
    before = on_disk(bench)
    requests_file(bench).unlink()
    bench.run(echoes(), mode="files")
    assert on_disk(bench) == before


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_damaged_responses_file_gives_what_it_has(bench, server, encoding):
    jobs = echoes(users=4)
    bench.run(jobs, mode="files")
    answer(bench)
    a, b, c, _ = responses_file(bench).read_text().splitlines()
    lines = ["Starting", a, "", b, a, '{"custom_id":"other"}', c[:60]]
    responses_file(bench).write_bytes("\r\n".join(lines).encode(encoding))
    assert run_to_the_end(bench, jobs, mode="files")[0].echoed(jobs)
    assert len(server.chats) == 6


@pytest.mark.parametrize("mistake", ["another file", "the requests"])
def test_a_responses_file_that_answers_nothing_is_named_and_kept(bench, mistake):
    bench.run(echoes(), mode="files")
    content = requests_file(bench).read_bytes() if mistake == "the requests" else b"Oops\n"
    responses_file(bench).write_bytes(content)
    with pytest.raises(DistillError, match="answers no request"):
        bench.run(echoes(), mode="files")
    assert responses_file(bench).read_bytes() == content


def test_erasure_leaves_no_byte_of_a_user_and_keeps_the_others_answers(bench, server, mode):
    jobs = [Echo("zebedee", ("marked phrase",)), Echo(None, ("marked topic",)), *echoes()]
    server.script = [text("Blah.")] * 3
    bench.run(jobs, mode=mode)
    answer(bench)
    bench.run(jobs, mode=mode)
    answer(bench)
    (unreached,) = erase_users(bench.workspace, ["zebedee"])
    assert ("file-" if mode == "batch" else ".requests.jsonl") in unreached
    assert not any(b"marked" in each or b"zebedee" in each for each in on_disk(bench).values())
    assert bench.run(echoes(), mode=mode).echoed(echoes())
    assert "marked" not in str(bench.ledger.entries)
    assert not on_disk(bench) and not server.files


def test_responses_that_come_after_an_erasure_are_destroyed(bench):
    bench.run(echoes(), mode="files")
    answer(bench)
    path = responses_file(bench)
    late = path.read_bytes()
    erase_users(bench.workspace, ["u0"])
    bench.run([], mode="files")
    path.write_bytes(late)
    bench.run([], mode="files")
    assert not on_disk(bench) and not bench.ledger.entries
