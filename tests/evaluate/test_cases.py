"""Reading files of cases."""

import json
import re
from collections import Counter

import pytest

from distill.errors import UsageError
from distill.evaluate.casefile import SHIPPED, load_suite
from distill.evaluate.cases import LEVELS
from distill.evaluate.details import holds, missing

CASE = '[[case]]\nquestion = "Où est le café ?"\nneeded = [4471, ["20 June", 2025-06-20]]\n'
LOCOMO = {
    "sample_id": "pair",
    "conversation": {
        "speaker_a": "Ida",
        "session_1_date_time": "1:56 pm on 8 May, 2023",
        "session_1": [
            {"speaker": "Ida", "dia_id": "D1:1", "text": "I bought a kayak."},
            {"speaker": "Lev", "dia_id": "D1:2", "text": "Look!", "blip_caption": "a red tent"},
        ],
        "session_2_date_time": "9:00 am on 1 June, 2023",
        "session_2": [{"speaker": "Ida", "dia_id": "D2:1", "text": "I bought a paddle."}],
    },
    "qa": [
        {"question": "What boat?", "answer": "kayak", "evidence": ["D1:1"], "category": 4},
        {"question": "How many?", "answer": 2, "evidence": ["D1:1; D:2:01", "D9:9"], "category": 1},
        {"question": "Lev's boat?", "adversarial_answer": "kayak", "evidence": [], "category": 5},
    ],
}


def load(folder, content, name="cases.toml", encoding="utf-8"):
    (folder / name).write_bytes(content.encode(encoding))
    return load_suite(folder / name)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_people_save_it_gives_the_same_case(tmp_path, encoding):
    (case,) = load(tmp_path, CASE.replace("\n", "\r\n"), encoding=encoding).cases
    assert (case.id, case.question) == ("1", "Où est le café ?")
    assert case.needed == (("4471",), ("20 June", "2025-06-20"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[[case]\n", "not valid TOML"),
        ("", "has no case"),
        ('[[case]]\nquestion = "Why?"', "a case needs `evidence`"),
        (CASE + "esential = 'x'", "Did you mean `essential`?"),
        (CASE + "level = 'hard'", "case[1].level"),
        (CASE + "reveals = 'x'\ntools = 'browse'", "there is no tool 'browse'"),
        ((CASE + "id = 'a'\n") * 2, "2 cases have the id 'a'"),
        ("logs = 'absent.jsonl'\n" + CASE, "absent.jsonl"),
    ],
)
def test_a_mistake_is_named(tmp_path, content, message):
    with pytest.raises(UsageError, match=re.escape(message)):
        load(tmp_path, content)


def test_locomos_own_format_is_read(tmp_path):
    suite = load(tmp_path, json.dumps([LOCOMO]), "locomo.json")
    first = suite.conversations[0]
    assert first.created_at.isoformat() == "2023-05-08T13:56:00+00:00"
    assert (first.messages[1].name, first.messages[1].content) == (
        "Lev",
        "Look! [shares a red tent]",
    )
    single, multi, adversarial = suite.cases
    assert (single.level, single.tag, single.needed) == ("recall", "single_hop", (("kayak",),))
    assert (multi.level, multi.evidence, multi.needed) == ("across", ("D1:1", "D2:1"), ())
    assert adversarial.pitfalls == ("Answers: kayak",) and not adversarial.evidence


def test_a_broken_locomo_sample_is_named(tmp_path):
    with pytest.raises(UsageError, match=r"sample 2 .* lacks 'question'"):
        load(tmp_path, json.dumps([LOCOMO, LOCOMO | {"qa": [{"answer": "x"}]}]), "locomo.json")


def test_the_shipped_cases_cover_each_level_and_agree_with_their_logs():
    suite = load_suite(SHIPPED)
    assert min(Counter(case.level for case in suite.cases)[level] for level in LEVELS) >= 10
    talks = map(json.loads, suite.logs[0].read_bytes().splitlines())
    said = {
        (c["user_id"], f"{c['id']}/{m['id']}"): m["content"] for c in talks for m in c["messages"]
    }
    for case in (each for each in suite.cases if each.evidence):
        evidence = " ".join(said[case.user, name] for name in case.evidence)
        assert missing(evidence, case.needed) == [], case.id


@pytest.mark.parametrize(
    ("text", "detail", "found"),
    [
        ("worth £14,200.", "14200", True),
        ("on  FRIDAYS", "Friday", True),
        ("Tanner’s Yard", "Tanner's Yard", True),
        ("it is under stairs", "under the stairs", True),
        ("take vitamin A daily", "vitamin A", True),
        ("take vitamin D daily", "vitamin A", False),
        ("on 2025-06-06", "6", False),
        ("6.5 kg", "6", False),
        ("1,170 mugs", "17", False),
        ("a plate", "late", False),
    ],
)
def test_a_detail_is_not_found_inside_another(text, detail, found):
    assert holds(text, detail) == found
