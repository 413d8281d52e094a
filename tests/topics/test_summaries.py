import pytest

from distill.analysts.jobs.summarise import Line, SummariseConversation
from distill.analysts.local.analyst import answer_locally
from distill.analysts.local.summarise import extract
from distill.steps.evidence import unsupported_names
from distill.steps.topics.personal import most_salient
from distill.text.english.concepts import count_words, tidy
from tests.mock_openai import MockOpenAI, error
from tests.support import chat, distil, only_steps

STEP = only_steps("summaries") + "max_failed_share = 1\n"
CALL = chat(
    "call",
    "u",
    "Hello, I need to book a boiler repair for my flat.",
    "Of course, happy to help with that. What is the address?",
    "14 Tanner Row.",
    "Thank you. Boilers can usually be fixed in one visit, and we may bring spare parts if needed.",
    "Great, thanks. It has been making a knocking noise ever since the cold weather began.",
    "That sounds annoying. You could try bleeding the radiators, which often helps a little.",
    "Okay, I might do that some time. When can somebody come round to have a look at it?",
    "Your repair is booked for 12 March with Ilona, reference BR-20417.",
    "Lovely, thank you so much. Have a nice day!",
    "You too. Thanks for calling, and goodbye.",
)


def summary_of(folder, conversation, settings=""):
    report, snapshot = distil(folder, [conversation], settings + STEP)
    (memory,) = snapshot.memories("u", ["conversation"])
    return memory, report.steps["summaries"]


def test_a_call_is_summarised_by_its_purpose_and_its_outcome(tmp_path):
    memory, _ = summary_of(tmp_path, CALL)
    assert "boiler repair" in memory.data["title"].lower()
    assert "(2025-03-04). The user said: “I need to book a boiler repair" in memory.text
    assert "12 March with Ilona, reference BR-20417" in memory.text
    assert not any(word in memory.text for word in ("nice day", "goodbye", "spare parts"))
    assert {"call-m1", "call-m8"} <= {source.message_id for source in memory.sources}


@pytest.mark.parametrize(
    ("turns", "ending"),
    [
        (["Your repair is booked.", "Make it Friday.", "Sorry, we cannot move it."], "cannot move"),
        (["A fitter can come at 4 pm for £80.", "Never mind, it works again."], "Never mind"),
    ],
)
def test_a_summary_keeps_the_ending_however_short_it_is(turns, ending):
    said = ["I need a boiler repair at 14 Tanner Row in Leeds.", *turns]
    lines = [Line(n, t, "user" if n % 2 else "assistant") for n, t in enumerate(said, start=1)]
    lines.append(Line(len(lines) + 1, "Have a lovely day!", "assistant"))
    body = answer_locally(SummariseConversation("u", tuple(lines), 20)).body
    assert "boiler repair" in body and ending in body


def test_a_short_answer_keeps_its_question():
    line = Line(1, "14 Tanner Row.", "user", asked="What is the address?")
    assert extract([line], 50).body == (
        "Asked “What is the address?”, the user said: “14 Tanner Row.”"
    )


def test_a_summary_covers_the_edges_of_a_cluster_within_its_length():
    said = [f"I watered the tomato plants in the greenhouse {when}." for when in ("again", "early")]
    said = [*said * 5, "I sold my kayak to Bruno.", "I passed the welding exam."]
    summary = extract([Line(n, text, "Ana") for n, text in enumerate(said, start=1)], 40)
    assert [summary.body.count(word) for word in ("tomato", "kayak", "welding")] == [1, 1, 1]
    assert count_words(summary.body) <= 40
    assert all(said[each.cites[0] - 1] in each.text for each in summary.sentences)


def test_a_day_is_given_whenever_it_changes():
    said = [
        ("I sold the kayak.", "Ana", "2025-01-02"),
        ("I bought a tandem.", "Bo", "2025-01-02"),
        ("I passed the exam.", "Bo", "2025-02-03"),
    ]
    assert extract([Line(n, *each) for n, each in enumerate(said)], 50).body == (
        "Ana said on 2025-01-02: “I sold the kayak.” Bo said: “I bought a tandem.” "
        "Bo said on 2025-02-03: “I passed the exam.”"
    )


def test_what_a_summariser_skips_is_the_least_promising():
    lines = [
        Line(1, "You must be thrilled with that result.", "Bo"),
        Line(2, "It could be a nice outing. I moved to Ghent last week.", "Ana"),
    ]
    assert most_salient(lines, 0.3, 0) == [Line(2, "I moved to Ghent last week.", "Ana")]
    assert most_salient(lines, 0.3, 50) == lines


def test_a_transcribers_marks_are_tidied_away():
    assert tidy("Um , I I think {vocalsound} the red one .") == "I think the red one."


def test_a_split_job_keeps_its_line_numbers_and_its_length():
    things = ("kayak", "piano", "tractor", "telescope")
    lines = [
        Line(n, f"I bought a {each} in Oslo.", "Ana") for n, each in enumerate(things, start=1)
    ]
    job = SummariseConversation("u", tuple(lines), 24)
    merged = job.merge([answer_locally(part) for part in job.split()])
    assert len(merged.sentences) == 3
    assert all(things[each.cites[0] - 1] in each.text for each in merged.sentences)


@pytest.mark.parametrize(
    ("claim", "added"),
    [
        ("Ilona comes with Piotr.", ["Piotr"]),
        ("The user flies to Brazil in March.", []),
        ("Repairs are booked.", []),
    ],
)
def test_added_names_are_found(claim, added):
    assert unsupported_names(claim, ["Ilona, the Brazilian fitter, 2025-03-12"]) == added


def test_what_a_chat_model_adds_is_dropped_and_counted(tmp_path):
    written = [
        ("The repair is booked for 12 March as BR-20417.", [8]),
        ("It costs 90 pounds.", [8]),
        ("The fitter is called Piotr.", [8]),
        ("The user was pleased.", [99]),
    ]
    sentences = [{"text": text, "cites": cites} for text, cites in written]
    with MockOpenAI() as server:
        server.answers["summarise_conversation"] = lambda _: {
            "title": "Boiler repair",
            "sentences": sentences,
        }
        memory, step = summary_of(tmp_path, CALL, server.settings())
    assert memory.text == f"Boiler repair (2025-03-04). {written[0][0]}"
    assert step.dropped == {"unsupported_figure": 1, "unsupported_name": 1, "uncited_sentence": 1}


def test_an_extract_stands_in_for_a_failed_summary_until_the_next_run(tmp_path):
    reply = {"title": "Boiler", "sentences": [{"text": "A repair is booked.", "cites": [8]}]}
    with MockOpenAI() as server:
        server.answers["summarise_conversation"] = lambda _: reply
        server.always = error(400, code="content_filter")
        first, step = summary_of(tmp_path, CALL, server.settings())
        server.always = None
        second, _ = summary_of(tmp_path, CALL, server.settings())
    assert "BR-20417" in first.text
    assert step.dropped["summary_failed"] == 1
    assert (second.id, second.text) == (first.id, "Boiler (2025-03-04). A repair is booked.")
