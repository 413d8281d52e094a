"""A reader that excludes a tier is shown nothing of it, in whatever words it was said."""

import json
from pathlib import Path

from benchmarks.tiers import judge
from distill import Snapshot
from distill.text.english.tiers import NO_TIER, read_examples
from tests.support import distil

SAMPLE = Path(__file__).parents[2] / "data" / "samples" / "people.jsonl"


def test_the_sample_shows_no_ailment_or_doctor_without_health(tmp_path):
    logs = map(json.loads, SAMPLE.read_text(encoding="utf-8").splitlines())
    distil(tmp_path, [each for each in logs if each["user_id"] == "tomas"])

    def shown(*exclude):
        memories = Snapshot.open(tmp_path / "indexes", exclude=exclude).memories("tomas")
        return json.dumps([each.to_dict() for each in memories]).lower()

    for word in ("earache", "okonjo", "lindqvist"):
        assert word in shown() and word not in shown("health")
    assert len(shown("health")) > len(shown()) / 3


def test_most_fresh_sentences_get_their_tier_and_few_plain_ones_get_any():
    rows = judge()
    sensitive = [right for _, tier, _, right in rows if tier != NO_TIER]
    plain = [right for _, tier, _, right in rows if tier == NO_TIER]
    assert sum(sensitive) >= 0.7 * len(sensitive) and sum(plain) >= 0.85 * len(plain)
    assert {text for text, *_ in rows}.isdisjoint(text for text, _ in read_examples())
