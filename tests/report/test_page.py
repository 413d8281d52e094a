"""What a page holds, and what it must not."""

import html
import re
import sys
from dataclasses import replace

import numpy as np
import pytest
from fastapi.testclient import TestClient

from benchmarks.report import generated, publish, topic_tree
from distill import Snapshot
from distill.memory import Memory, Source
from distill.pipeline.report import RunReport
from distill.publish.shelf import Shelf
from distill.report import placement, topics
from distill.report.charts import MAX_BARS, chart_of
from distill.report.live import live_views
from distill.report.page import Report
from distill.serve.http import create_app
from distill.serve.storage.follower import Follower
from distill.serve.storage.release import Release
from distill.snapshot.manifest import read_manifest
from distill.store.runs import save_run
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
    assert "added reworded removed card 3 1 2" in words(page_of(tmp_path))


def test_only_another_wording_or_status_is_a_change(tmp_path):
    publish(tmp_path, [card("a"), card("b"), card("c")])
    same = [card("a", age_days=9), replace(card("b"), id="card-anchored-elsewhere")]
    publish(tmp_path, [*same, card("c"), replace(card("d"), status="superseded")])
    assert "No memory was added, reworded or removed" in words(page_of(tmp_path, "ana"))
    publish(tmp_path, [*same, replace(card("c"), status="superseded")])
    assert "removed card 0 0 1 card removed c" in words(page_of(tmp_path, "ana"))


def test_after_a_rollback_changes_are_since_what_was_live(tmp_path):
    good, bad = publish(tmp_path, [card("a")]), publish(tmp_path, [card("wrong")])
    Shelf(tmp_path / "indexes").make_live(good.version)
    page = words(page_of(tmp_path, "ana"))
    assert bad.version in page and "rolled back" in page and "removed wrong" in page
    publish(tmp_path, [card("a"), card("b")])
    page = words(page_of(tmp_path, "ana"))
    assert good.version in page and "card 1 0 0" in page and "wrong" not in page


def test_a_corrected_card_says_so_above_its_old_quote(tmp_path):
    correction = {"at": "2025-05-06T10:00:00Z", "was": "Lives in Leeds"}
    publish(tmp_path, [replace(card("I live in Leeds", correction=correction), text="In Bath")])
    assert (
        "In Bath corrected Corrected on 2025-05-06. It had been read from the words below as "
        "“ Lives in Leeds ” I live in Leeds"
    ) in words(page_of(tmp_path, "ana"))


def test_a_statistic_counts_its_corrected_cases(tmp_path):
    statistic = list(generated([0, 1]))[-1]
    publish(tmp_path, [replace(statistic, data=statistic.data | {"corrected": 1})])
    assert "Statistic 1 case corrected" in words(page_of(tmp_path))


def test_a_tile_says_how_many_of_its_memories_the_menu_counts(tmp_path):
    own = replace(topic_tree([Source("c")])[0], id="topic-own", user="ana")
    publish(tmp_path, [own, *topic_tree([Source("c")] * 80)])
    page = words(page_of(tmp_path))
    assert "Shared topics 3" in page and "topics 4 3 of them shared" in page


@pytest.mark.parametrize(
    ("ending", "expected"),
    [
        (
            {"outcome": "failed", "error": "ana.jsonl is cut", "public_error": "A log is cut."},
            "failed. A log is cut. distill status says more.",
        ),
        ({"outcome": "failed", "error": "ana.jsonl is cut"}, "failed. distill status says more."),
        ({"failed_jobs": {"claims: refused": 2}}, "failures. 2 jobs failed: claims: refused."),
        (
            {"steps": {"cards": {"dropped": {"user_set_aside": 1}, "notes": ["ana.jsonl"]}}},
            "done with failures. The step cards set aside 1 user.",
        ),
        ({"outcome": "paused", "paused": "A batch is out."}, "paused. A batch is out."),
        ({"outcome": "unfinished"}, "unfinished. It is still going, or was killed."),
    ],
)
def test_a_run_that_did_not_end_well_heads_the_page_until_one_does(tmp_path, ending, expected):
    def heading_after(day, **run):
        done = {"command": "run", "outcome": "done", "seconds": 1, "error": None}
        started = {"started_at": f"2025-05-0{day}T03:30:00Z"}
        save_run(Workspace(tmp_path), RunReport().to_dict() | done | started | run)
        page = page_of(tmp_path)
        assert "ana.jsonl" not in page
        return words(page[page.index("<header") : page.index("</header>")])

    publish(tmp_path, [card("a")])
    assert expected in heading_after(1, **ending)
    assert expected in heading_after(2, command="forget")
    assert "The latest run" not in heading_after(3)
    assert expected.partition(". ")[2] in words(page_of(tmp_path))


def test_characters_that_reorder_text_are_replaced(tmp_path):
    publish(tmp_path, [card("pay \u202e001 \x1b[2J")])
    assert not re.search("[\u202e\x1b]", page_of(tmp_path, "ana"))


def test_a_large_tree_is_cut_to_its_largest_topics(tmp_path, monkeypatch):
    monkeypatch.setattr(topics, "MAX_TOPICS", 40)
    publish(tmp_path, topic_tree([Source("c")] * 4000))
    page = page_of(tmp_path)
    assert "40 of 116 are shown" in page and "(t-SNE)" in page
    assert page.count("<details id=") == 40


def test_the_map_keeps_groups_together_and_needs_no_compiler(monkeypatch):
    monkeypatch.setitem(sys.modules, "umap", None)
    monkeypatch.setitem(sys.modules, "numba", None)
    chance, groups = np.random.default_rng(0), np.arange(60) % 6
    vectors = (chance.normal(size=(6, 32))[groups] + chance.normal(size=(60, 32)) / 2).astype("f4")
    points = placement.project(vectors)
    nearest = np.linalg.norm(points[:, None] - points, axis=2).argsort()[:, 1]
    assert (groups[nearest] == groups).all()
    assert (placement.project(vectors) == points).all()
    assert np.isfinite(placement.project(np.ones((60, 32), "f4"))).all()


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
