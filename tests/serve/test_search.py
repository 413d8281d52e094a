"""What a search finds, and what it must never find."""

import tomllib
from datetime import date
from importlib.resources import files

import pytest

from distill.errors import UsageError
from distill.memory import TIERS
from distill.model_names import MULTILINGUAL_MODEL
from distill.text.dates import periods_asked_for
from tests.serve.library import ANA, LOOKALIKES, card, publish, talk


def texts(hits):
    return [hit.text for hit in hits]


def test_meaning_is_found_without_a_word_in_common(snapshot):
    assert snapshot.search("occupation", "ana", ["card"], k=1)[0].id == "card-job"


@pytest.mark.parametrize("spelling", ["KX-48231", "kx48231", "What about ticket KX-48231?"])
def test_an_identifier_is_told_from_its_near_twin(snapshot, spelling):
    assert "KX-48231" in snapshot.search(spelling, "ana", k=1)[0].text


def test_a_short_reply_is_found_by_the_question_before_it(snapshot):
    assert "A Vaillant." in texts(snapshot.search("make of the boiler", "ana", ["passage"], k=2))


@pytest.mark.parametrize(("name", "answer"), [("Mirela", "pottery"), ("Joao", "rowing")])
def test_a_named_speaker_counts(snapshot, name, answer):
    assert answer in snapshot.search(f"What classes did {name} start?", "pair", k=1)[0].text


@pytest.mark.parametrize(("when", "answer"), [("in March 2025", "hills"), ("on 12 July", "sea")])
def test_a_date_in_the_query_counts(snapshot, when, answer):
    assert answer in snapshot.search(f"Where did we hike {when}?", "pair", k=1)[0].text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("last week", ("2025-05-26", "2025-06-01")),
        ("four weeks ago", ("2025-05-07", "2025-05-07")),
        ("What is on a fortnight today?", ("2025-06-18", "2025-06-18")),
        ("last April", ("2025-04-01", "2025-04-30")),
        ("last July", ("2024-07-01", "2024-07-31")),
        ("my job at USA Today", None),
        ("two months ago", ("2025-04-01", "2025-04-30")),
        ("on 3rd of May, 2024", ("2024-05-03", "2024-05-03")),
        ("2024年2月", ("2024-02-01", "2024-02-29")),
        ("I may go on 31 February 2024", None),
    ],
)
def test_periods(text, expected):
    found = [tuple(map(str, period[:2])) for period in periods_asked_for(text, date(2025, 6, 4))]
    assert found == ([expected] if expected else [])


def test_a_card_is_a_key_to_the_passage_that_it_cites(snapshot):
    def score(reader):
        hits = reader.search("beagle", "ana", ["passage"], k=20)
        return next(hit.score for hit in hits if hit.text.startswith("Biscuit"))

    assert score(snapshot) > score(snapshot.tuned(citation_weight=0)) + 0.02


def test_filters_apply_before_ranking(snapshot):
    hits = snapshot.search(
        "boiler", "ana", ["passage"], k=2, since="2025-04-01", until="2025-04-18"
    )
    assert [hit.sources[0].conversation_id for hit in hits] == ["fridge", "fridge"]


def test_what_was_superseded_needs_as_of_or_history(snapshot):
    def homes(**options):
        hits = snapshot.search("Where do I live?", "ana", ["card"], k=50, **options)
        return {hit.id for hit in hits} & {"card-porto", "card-ghent"}

    assert homes() == homes(as_of="2025-05-02") == {"card-ghent"}
    assert homes(as_of=date(2025, 5, 1)) == {"card-porto"}
    assert homes(history=True) == {"card-porto", "card-ghent"}


def test_the_classic_weights_favour_a_recent_card_and_leave_passages_alone(tmp_path):
    new = card("ana", "tea", "drink", "tea", "The user drinks tea.", "2025-06-01", importance=1)
    classic = publish(tmp_path, [*ANA, new], preset="classic")
    plain = classic.tuned(recency_weight=0, importance_weight=0)
    assert classic.search("occupation", "ana", ["card"])[0].id == "card-tea"
    assert plain.search("occupation", "ana", ["card"])[0].id == "card-job"
    assert classic.search("ticket", "ana", ["passage"]) == plain.search("ticket", "ana", "passage")


def test_the_reranker_comes_with_the_snapshot(tmp_path, snapshot):
    reranked = publish(tmp_path, ANA, rerank=True)
    with_it = reranked.search("What is wrong with the fridge?", "ana", k=3)
    without = reranked.tuned(rerank=False).search("What is wrong with the fridge?", "ana", k=3)
    assert with_it[0].text == "The fridge rattles at night."
    assert with_it[0].score - with_it[2].score > without[0].score - without[2].score
    with pytest.raises(UsageError, match="without a reranker"):
        snapshot.tuned(rerank=True).search("fridge", "ana")


CHINESE = [
    *talk("li", "a", "2025-01-01", "我想订一家有游泳池的酒店。", "推荐湖畔宾馆，每晚三百元。"),
    *talk("li", "b", "2025-01-02", "我女儿对花生过敏。", "好的，点菜时会避开。"),
    *talk("li", "c", "2025-01-03", "明天去机场的火车几点开？", "早上七点四十分。"),
]


def test_a_language_without_spaces_is_found_by_its_words(tmp_path):
    reader = publish(tmp_path, CHINESE)
    assert reader.search("谁过敏", "li", k=1)[0].text == "我女儿对花生过敏。"
    assert "湖畔宾馆" in reader.context("湖畔宾馆多少钱", "li").text


def test_the_multilingual_encoder_crosses_languages(tmp_path):
    reader = publish(tmp_path, CHINESE, encoder={"model": MULTILINGUAL_MODEL})
    assert reader.search("Who has a peanut allergy?", "li", k=1)[0].text == "我女儿对花生过敏。"


@pytest.mark.parametrize("user", ["ana", *LOOKALIKES, "ANA", "nobody", "", "\ud800", None])
def test_nothing_of_another_user_is_returned(snapshot, user):
    query = "Where is the safe? KX-48213"
    found = [
        *snapshot.search(query, user, k=1000, history=True),
        *snapshot.context(query, user).memories,
        *snapshot.memories(user, history=True),
        *snapshot.expand("card-safe0", user),
        *snapshot.expand("event-lima", user),
    ]
    owners = {each.user for each in found} - {None}
    assert owners == ({user} if user in ("ana", *LOOKALIKES) else set())


def test_a_shared_memory_shows_its_sources_to_the_operator_alone(snapshot):
    assert snapshot.memories(kinds=["statistic"])[0].sources
    assert not snapshot.search("ratio of black to white cats", "ana", k=1)[0].sources


def test_an_excluded_tier_is_in_no_answer(root, snapshot):
    def everything(reader):
        query = "Am I allergic to walnuts?"
        return str([reader.search(query, "ana"), reader.context(query, "ana"), reader.cards("ana")])

    assert "card-nuts" in everything(snapshot)
    assert "walnuts" not in everything(snapshot.open(root, exclude=["health"]))


def test_a_misspelt_tier_is_refused(root, snapshot):
    with pytest.raises(UsageError, match="no tier 'helth'"):
        snapshot.open(root, exclude=["helth"])


def test_each_tier_with_terms_can_be_excluded():
    listed = tomllib.loads(files("distill.text.english").joinpath("tiers.toml").read_text("utf-8"))
    assert listed.keys() - {"harmless"} == set(TIERS)


@pytest.mark.parametrize(("query", "k"), [("", 5), (" \n", 5), ("boiler", 0)])
def test_asking_for_nothing_gives_nothing(snapshot, query, k):
    assert snapshot.search(query, "ana", k=k) == []


@pytest.mark.parametrize("query", ["\x00\ud800", "?!", "boiler " * 2800, "0000-99-99 in 9999"])
def test_odd_queries_are_answered(snapshot, query):
    assert len(snapshot.search(query, "ana", k=3)) == 3
    assert "walnuts" in snapshot.context(query, "ana").resident


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"query": "x" * 20_001}, "the limit is 20,000"),
        ({"query": None}, "A query is text"),
        ({"user": 7}, "A user id is text"),
        ({"k": -1}, "`k` must be"),
        ({"kinds": ["cards"]}, "no kind 'cards'"),
        ({"as_of": "last May"}, "`as_of` must be a date"),
    ],
)
def test_a_wrong_argument_is_named(snapshot, arguments, message):
    with pytest.raises(UsageError, match=message):
        snapshot.search(**{"query": "boiler"} | arguments)


@pytest.mark.parametrize("now", [None, "2025-06-11T03:30Z", "2025-06-10T09:00-07:00", "2025-06-10"])
def test_a_query_counts_days_where_the_user_is(tmp_path, now):
    evenings = [talk("ana", f"{n}", f"2025-06-{n:02}T20:30-07:00", "I cooked.") for n in (8, 9, 10)]
    snapshot = publish(tmp_path, [each for evening in evenings for each in evening])
    hits = snapshot.search("What did I cook yesterday?", "ana", now=now)
    scores = {hit.sources[0].conversation_id: hit.score for hit in hits}
    assert scores["9"] > scores["8"] + 0.05
