"""What runs teach, whose it is, and when it is retired."""

import json
import random

import pytest

from tests.strategies.runs import CONFIRM, USERS, bank, learn, run

RX = {"rx": "RX8801"}
ASK = "Please refill RX8801."
LOOK = ("getPrescription", RX, {"refillsRemaining": 2})
REFILL = ("refillRx", RX, {"ok": True})
EMPTY = ("refillRx", RX, {"ok": False, "message": "No refills remaining on RX8801"})


def each_user(*steps, **more):
    return [run(user, *steps, **{"ask": ASK} | more) for user in USERS]


def shell(command, reply):
    return "bash", {"command": command, "description": f"Run it ({reply})"}, reply


@pytest.mark.parametrize(
    ("steps", "advice"),
    [
        (
            [LOOK, EMPTY, ("requestRenewal", RX, "sent")],
            "first check `refillsRemaining` in the result of `getPrescription`. "
            "Runs got past it by using `requestRenewal` instead.",
        ),
        (
            [
                ("book", {"slot": "S0001"}, "Error: slot S0001 does not exist"),
                ("list_slots", {}, ["S7777"]),
                ("book", {"slot": "S7777"}, "booked"),
            ],
            "it came from a guessed `slot`, so use only one that `list_slots` has shown. "
            "Runs got past it by calling `list_slots` and retrying with a different `slot`.",
        ),
        (
            [
                ("charge", {"card": "c_1111", "amount": 9}, "Your card was declined."),
                CONFIRM,
                ("charge", {"card": "c_2222", "amount": 9}, "paid"),
            ],
            "runs got past it by going back to the user and retrying with a different `card`.",
        ),
        (
            [
                ("book", {"slot": "S0001"}, "Slot S0001 is already taken."),
                ("book", {"slot": "S0002"}, "booked"),
            ],
            "runs got past it by retrying with a different `slot`.",
        ),
        (
            [
                ("cancel", {"order": "W1111", "why": "late"}, "Error: it was already shipped"),
                ("cancel", {"order": "W2222", "why": "late"}, "cancelled"),
            ],
            "no retry went through, so tell the user what stands in the way.",
        ),
        (
            [
                ("logs", {"day": "04/03/2025"}, "Invalid day"),
                ("logs", {"day": "2025-03-04"}, ""),
            ],
            "runs got past it by writing `day` in the form NNNN-NN-NN.",
        ),
        (
            [("insure", RX, "Error: group is required"), ("insure", RX | {"group": "A"}, "saved")],
            "runs got past it by adding `group`.",
        ),
        (
            [("mail", {"file": "x"}, "The file is too large."), ("mail", {}, "sent")],
            "runs got past it by leaving out `file`.",
        ),
        (
            [shell("git push", "fatal: behind"), shell("git pull", "ok"), shell("git push", "ok")],
            "runs got past it by calling `bash(git pull)` and trying the same call again.",
        ),
        (
            [shell("python a.py", "python: command not found"), shell("python3 a.py", "ok")],
            "runs got past it by using `bash(python3)` instead.",
        ),
    ],
)
def test_a_warning_says_what_led_to_the_error_and_what_got_past_it(steps, advice):
    [warning] = bank(each_user(*steps), "error")
    assert (warning.user, warning.data["polarity"]) == (None, "avoid")
    assert warning.data["advice"] == advice
    assert set(warning.data["tools"]) <= {step[0] for step in steps}


def test_a_skipped_step_is_blamed_only_if_taking_it_helped():
    read, edit = ("read_file", {}, "text"), ("edit_file", {}, "done")
    unread = ("edit_file", {}, "Error: the file has not been read")
    [helped] = bank(each_user(read, edit) + each_user(unread, read, edit), "error")
    [needless] = bank(each_user(read, edit) + each_user(unread, edit), "error")
    assert "`read_file` had been skipped" in helped.text and "read_file" not in needless.text


def test_wordings_of_one_error_are_merged():
    columns = ("revenue", "signup_day", "region_name", "total")
    runs = [
        run(user, ("sql", {}, f"Error: column {column} does not exist"))
        for user, column in zip(USERS, columns, strict=True)
    ]
    [warning] = bank(runs)
    assert (warning.data["error"], warning.data["users"]) == ("column <value> does not exist", 4)


def test_a_vague_error_is_split_by_tool_only_where_it_is_common():
    def missing(tool, user):
        return run(user, (tool, {}, "Error: not found"))

    runs = [missing("get_van", user) for user in USERS]
    runs += map(missing, ["swap", "swap", "drop"], USERS)
    runs += each_user(("swap", {}, "done"), ("drop", {}, "done"), outcome=None)
    assert sorted(each.data["tools"] for each in bank(runs)) == [["get_van"], ["swap", "drop"]]


def test_counts_are_over_all_runs_and_say_who_judged():
    runs = [
        run("ana", EMPTY, EMPTY),
        run("bo", EMPTY, outcome="failure"),
        run("cy", EMPTY, outcome=None, feedback="thumbs_down"),
        run("di", EMPTY, outcome=None),
    ]
    [data] = [each.data for each in bank(runs)]
    assert (data["successes"], data["failures"], data["unknown"]) == (1, 2, 1)
    assert data["judged_by"] == {"feedback": 1, "nobody": 1, "outcome": 2}


@pytest.mark.parametrize("outcome", [None, "failure"])
def test_without_a_success_there_are_warnings_and_no_procedures(outcome):
    found = bank(each_user(LOOK, CONFIRM, EMPTY, REFILL, outcome=outcome))
    assert [each.data["polarity"] for each in found] == ["avoid"]


def test_a_call_without_a_result_is_neither_an_error_nor_a_step():
    assert bank(each_user(LOOK, CONFIRM, ("refillRx", RX, None))) == []


def test_a_procedure_holds_the_steps_that_mattered_and_the_tools_errors():
    weather, label = ("get_weather", {}, "rain"), ("print_label", {}, "printed")
    runs = []
    for user in USERS:
        runs.append(run(user, EMPTY, outcome=None))
        runs.append(run(user, weather, LOOK, CONFIRM, REFILL, label, task=user))
        runs.append(run(user, weather, LOOK, CONFIRM, REFILL, outcome="failure", task=user))
    [procedure] = [m for m in bank(runs, "procedure") if m.data["for"] == ["refillRx"]]
    assert procedure.data["advice"] == (
        "first call `getPrescription`; tell the user what you are about to do, and wait for a yes; "
        'afterwards call `print_label`. Beware of "No refills remaining on <rx>".'
    )
    assert (procedure.data["successes"], procedure.data["failures"]) == (4, 0)


@pytest.mark.parametrize("named", [True, False])
def test_attempts_at_a_task_are_contrasted_by_id_or_by_likeness(named):
    asks = ["Refill my insulin", "Where is the parcel?", "Top up the inhaler", "I want more gauze"]
    runs = []
    for user, ask in zip(USERS, asks, strict=True):
        task = {"task_id": user} if named else {}
        runs.append(run(user, LOOK, REFILL, outcome="failure", ask=ask, **task))
        runs.append(run(user, LOOK, ask=f"{ask} please", **task))
    [contrast] = bank(runs, "contrast")
    assert (contrast.data["polarity"], contrast.data["tasks"]) == ("avoid", 4)
    assert contrast.data["tools"] == ["refillRx", "getPrescription"]


def test_easy_tasks_and_hand_overs_teach_nothing():
    hand_over = ("transfer_to_human", {}, "ok")
    runs = [run(user, hand_over, task=f"easy-{user}") for user in USERS]
    runs += [run(user, REFILL, outcome="failure", task=f"hard-{user}") for user in USERS]
    runs += [run(user, CONFIRM, hand_over, task=f"mixed-{user}") for user in USERS]
    runs += [run(user, outcome="failure", task=f"mixed-{user}") for user in USERS]
    assert bank(runs) == []


def test_a_shared_strategy_holds_nothing_of_a_customer():
    runs = []
    for n, name in enumerate(["Amara Okafor", "Bjorn Lindqvist", "Chloe Dubois"]):
        error = f"Error: {name} owes $7{n}3.50 on account AC-99{n}1"
        ask = f"My name is {name}. Close account AC-99{n}1."
        runs += [run(USERS[n], ("close", {"account": f"AC-99{n}1"}, error), ask=ask)] * 2
    [warning] = bank(runs)
    assert warning.data["error"] == "<name> owes <n> on account <account>"
    whole = json.dumps([warning.text, warning.data]).lower()
    assert not any(each in whole for each in ("amara", "lindqvist", "ac-99", "3.50"))
    assert not any(source.quote for source in warning.sources)


def test_what_too_few_users_met_is_theirs_alone_from_their_own_runs():
    runs = [run("ana", EMPTY, ("requestRenewal", RX, "sent")), run("bo", EMPTY), run("cy", REFILL)]
    own = {each.user: each for each in bank(runs)}
    assert own.keys() == {"ana", "bo"}
    assert "requestRenewal" in own["ana"].text and "requestRenewal" not in own["bo"].text
    assert [each.user for each in bank(runs, privacy={"min_users": 2})] == [None]


def test_a_full_bank_keeps_the_best_supported():
    runs = each_user(EMPTY) + each_user(("pay", {}, "Error: the till is closed"))[:3]
    result = learn(runs, strategies={"max_strategies": 1})
    assert [each.data["tools"] for each in result.memories] == [["refillRx"]]
    assert result.dropped == {"bank_full": 1}


def test_the_order_of_the_log_changes_nothing():
    runs = each_user(LOOK, CONFIRM, REFILL) + each_user(LOOK, EMPTY)
    assert bank(runs) == bank(random.Random(0).sample(runs, len(runs))) != []


def test_a_procedure_that_later_runs_contradict_is_retired():
    earlier = each_user(LOOK, REFILL) + each_user(LOOK, REFILL)
    later = each_user(LOOK, REFILL, outcome="0") + each_user(LOOK, REFILL, outcome="0")
    [before], [doubted], [after] = (bank(earlier + later[:n]) for n in (0, 2, 8))
    assert (before.status, doubted.status, after.status) == ("active", "active", "superseded")
    assert (after.id, after.valid_to) == (before.id, later[0].created_at)


def test_a_warning_is_retired_once_the_error_stops_unless_the_warning_stopped_it():
    erring = each_user(EMPTY)
    [warning] = bank(erring)
    for given, status in (([], "superseded"), ([warning.id], "active")):
        later = [each for _ in range(4) for each in each_user(LOOK, REFILL, memories=given)]
        found = {each.data["basis"]: each for each in bank(erring + later)}
        assert found["error"].status == status
        assert ("No refills" in found["procedure"].text) == (status == "active")


def test_outcomes_of_runs_that_were_given_a_strategy_move_its_importance():
    runs = each_user(EMPTY) + each_user(EMPTY, outcome="failure")
    [plain] = bank(runs)
    [helpful] = bank(runs + each_user(memories=[plain.id]))
    [harmful] = bank(runs + each_user(memories=[plain.id], outcome="failure"))
    assert harmful.data["importance"] < plain.data["importance"] < helpful.data["importance"]
    assert helpful.data["given"] == {"successes": 4, "failures": 0}


def test_a_lull_between_bursts_of_an_error_retires_nothing():
    def burst_and_lull():
        errors = [each for _ in range(3) for each in each_user(EMPTY)]
        return errors + [each for _ in range(4) for each in each_user(REFILL)]

    [warning] = bank(burst_and_lull() + burst_and_lull(), "error")
    assert warning.status == "active"


def test_an_action_that_only_easier_tasks_ask_for_is_no_step():
    wrap = ("add_gift_wrap", {}, "added")
    runs = [run(user, wrap, LOOK, REFILL, task=f"easy-{user}") for user in USERS * 2]
    runs += [run(user, LOOK, REFILL, outcome="0", task=f"hard-{user}") for user in USERS * 2]
    assert [each.data["advice"] for each in bank(runs)] == ["first call `getPrescription`."]
