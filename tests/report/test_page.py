"""What a page holds, and what it must not."""

import html
import re
from dataclasses import replace

import numpy as np
import pytest
from fastapi.testclient import TestClient

from benchmarks.report import generated, publish, topic_tree
from distill import Snapshot
from distill.memory import Memory, Source
from distill.report import placement, topics
from distill.report.charts import MAX_BARS, chart_of
from distill.report.live import live_views
from distill.report.page import Report
from distill.serve.http import create_app
from distill.serve.storage.follower import Follower
from distill.serve.storage.release import Release
from distill.snapshot.manifest import read_manifest
from distill.workspace import Workspace
from tests.report.logs import ANA
from tests.support import distill_command


def page_of(folder, user=None, exclude=()):
    release = Release(folder / "indexes", read_manifest(folder / "indexes"))
    return Report(release, Workspace(folder), exclude).page(user).decode()


def words(page):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", page)).split())


def card(text, **data):
    data |= {"category": "health", "subcategory": "other", "key": text, "value": text}
    data |= {"person": None, "relationship": "self", "backstory": ""}
    return Memory(f"card-{text}", "card", "ana", text, sources=[Source("c", "m", text)], data=data)


def test_without_a_user_it_holds_nothing_personal(distilled):
    shared, own = page_of(distilled), page_of(distilled, ANA)
    for private in ("Porto", "Leeds", "Marta", "oolong", "ana&lt;"):
        assert private in own and private not in shared
    for others in ("Tromsø", "harpsichord", "customer-", "desk-"):
        assert others not in own + shared


def test_the_same_snapshot_gives_the_same_page(distilled):
    assert page_of(distilled, ANA) == page_of(distilled, ANA)


def test_an_excluded_tier_is_left_out_of_cards_and_changes(tmp_path):
    publish(tmp_path, [card("Takes insulin", sensitivity=["health"])])
    publish(tmp_path, [card("Has asthma", sensitivity=["health"]), card("Runs daily")])
    whole, less = page_of(tmp_path, "ana"), page_of(tmp_path, "ana", ("health",))
    assert "removed Takes insulin" in words(whole) and "asthma" in whole
    assert "Runs daily" in less and "insulin" not in less and "asthma" not in less


def test_changes_are_counted_by_kind(tmp_path):
    publish(tmp_path, [card("a"), card("b"), card("c"), card("d")])
    publish(tmp_path, [card("a"), replace(card("b"), text="B"), *map(card, "efg")])
    assert "now added changed removed card 5 3 1 2" in words(page_of(tmp_path))


def test_characters_that_reorder_text_are_replaced(tmp_path):
    publish(tmp_path, [card("pay \u202e001 \x1b[2J")])
    assert not re.search("[\u202e\x1b]", page_of(tmp_path, "ana"))


def test_a_large_tree_is_cut_to_its_largest_topics_and_mapped_by_umap(tmp_path, monkeypatch):
    monkeypatch.setattr(topics, "MAX_TOPICS", 40)
    publish(tmp_path, topic_tree([Source("c")] * 4000))
    page = page_of(tmp_path)
    assert "40 of 116 are shown" in page and "(UMAP)" in page
    assert page.count("<details id=") == 40


def test_discs_stay_on_the_canvas_and_apart():
    radii = placement.radii(range(1, 61), cover=0.3, largest=72)
    points = placement.spread(np.zeros((60, 2)), radii)
    gaps = np.linalg.norm(points[:, None] - points, axis=2) - radii[:, None] - radii
    assert gaps[~np.eye(60, dtype=bool)].min() > -1
    assert (points - radii[:, None] >= 0).all()
    assert (points + radii[:, None] <= (placement.WIDTH, placement.HEIGHT)).all()


def test_a_chart_pools_rare_values_and_loses_no_case():
    counts = {f"v{n}": n for n in range(1, 31)}
    bars = chart_of(Memory("s", "statistic", None, "", data={"counts": counts, "unknown": 4})).bars
    assert [bar.label for bar in (bars[0], *bars[MAX_BARS:])] == [
        "v30",
        "18 rarer values",
        "unknown",
    ]
    assert sum(bar.count for bar in bars) == sum(counts.values()) + 4


def test_the_live_page_follows_new_snapshots(tmp_path):
    publish(tmp_path, [card("Runs daily")])
    follower = Follower(tmp_path / "indexes", None, 0)
    app = create_app(Snapshot(follower, (), {}), None, [live_views(follower, None)])
    client = TestClient(app, base_url="http://127.0.0.1")
    assert "Runs daily" in client.post("/report", data={"user": "ana"}).text
    publish(tmp_path, generated([0]))
    page = client.post("/report", data={"user": "ana"}).text
    assert "Runs daily" not in page and "no memory of a user" in page


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (["--user", "Bo"], 2, "no memory of a user 'Bo'"),
        (["--out", "distill.toml"], 2, "is not an HTML file"),
        (["--out", "distill.toml/report.html"], 1, "Cannot write"),
        (["--snapshot", "yesterday"], 1, "has no snapshot yesterday"),
    ],
)
def test_a_mistake_gets_one_message(distilled, options, status, message):
    done = distill_command(distilled, "report", *options, cwd=distilled)
    assert done.returncode == status and message in done.stderr and "Traceback" not in done.stderr
