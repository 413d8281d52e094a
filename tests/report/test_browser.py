"""The file and the live views, driven in Chromium."""

import json
import os
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from distill import Snapshot
from tests.report.logs import ANA, MARKUP
from tests.support import distill_command, running

TOKEN = "a-token-for-the-test"
expect.set_options(timeout=120_000)


def written(folder, *options):
    done = distill_command(folder, "report", "--json", *options)
    return f"file://{json.loads(done.stdout)['path']}"


@pytest.fixture(scope="module")
def shared(distilled):
    return written(distilled)


@pytest.fixture(scope="module")
def personal(distilled):
    return written(distilled, "--user", ANA)


@pytest.fixture(scope="module")
def server(distilled):
    command = [sys.executable, "-m", "distill", "serve", "-w", distilled, "--port", 0, "--json"]
    env = os.environ | {"DISTILL_TOKEN": TOKEN}
    with running(*command, stdout=subprocess.PIPE, text=True, env=env) as process:
        yield json.loads("".join(iter(process.stdout.readline, "}\n")) + "}")["url"]


def test_statistics_are_charts_and_rules_show_their_support(visit, shared):
    page = visit(shared)
    chart = page.locator(".statistic", has_text="refunds: plan")
    assert chart.locator(".bars > b").all_inner_texts()[:2] == ["18", "6"]
    gold, other = (bar.bounding_box()["width"] for bar in chart.locator(".track i").all()[:2])
    assert gold / other == pytest.approx(3, rel=0.05)
    expect(page.locator(".statistic", has_text="refunds: months")).to_contain_text("median 11.5")
    expect(page.locator(".clause", has_text="refused")).to_contain_text(
        "6 cases, 0 counterexamples"
    )
    expect(page.locator(".clause", has_text="plan not yet seen")).to_contain_text("no evidence")
    expect(page.locator("#run tr", has_text="ingest")).to_be_visible()


def test_a_disc_opens_its_topic_and_the_tree_lights_the_map(visit, shared):
    page = visit(shared)
    discs = page.locator("#topics circle")
    assert discs.count() >= 3
    discs.last.click()
    entry = page.locator(f"#{discs.last.get_attribute('data-open')}")
    expect(entry.locator("> p")).to_be_visible()
    assert page.locator("#topics circle:not(.dim)").count() == 1
    entry.locator("> summary").click()
    expect(entry.locator("> p")).to_be_hidden()
    assert page.locator("#topics circle:not(.dim)").count() > 1


def test_a_users_page_shows_changes_entities_and_quotes(visit, personal):
    page = visit(personal)
    card = page.locator("#cards .memory", has_text="Porto").first
    expect(card.locator("blockquote").first).to_be_hidden()
    card.locator("summary").click()
    expect(card.locator("blockquote").first).to_contain_text("I moved to Porto last week")
    expect(page.locator("#timeline li", has_text="Porto").locator("del")).to_contain_text("Leeds")
    expect(page.locator("#preferences")).to_contain_text("oolong")
    expect(page.locator("#changes li", has_text="Porto").first).to_contain_text("added")
    page.locator("#graph circle", has_text="Marta").click()
    expect(page.locator("#graph .chosen")).to_contain_text("Corvid Bank")
    expect(page.locator("#graph circle:not(.dim)", has_text="Corvid Bank")).to_be_visible()


def test_markup_in_the_logs_stays_text(visit, personal):
    page = visit(personal)
    assert page.locator("img, #loose").count() == 0 and page.locator("script").count() == 1
    expect(page.locator("h1")).to_contain_text(MARKUP)
    expect(page.locator("#findings")).to_contain_text(MARKUP)


def test_it_fits_a_phone(visit, personal):
    page = visit(personal, viewport={"width": 360, "height": 740}, color_scheme="dark")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


MEASURE_MAP = """map => {
  const frame = map.getBoundingClientRect();
  const shown = [...map.querySelectorAll("text, circle")].filter(e => e.getClientRects().length);
  const isCut = ({left, right, top, bottom}) => 3 < Math.max(
    frame.left - left, right - frame.right, frame.top - top, bottom - frame.bottom);
  const pixels = text => parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a;
  return [
    shown.filter(each => each.matches("text")).map(pixels),
    shown.filter(each => isCut(each.getBoundingClientRect())).length,
  ];
}"""


def test_a_maps_labels_can_be_read_at_any_width(visit, personal):
    page = visit(personal)
    for width in (360, 660, 900, 1200):
        page.set_viewport_size({"width": width, "height": 740})
        for section in ("#topics", "#graph"):
            sizes, cut = page.locator(f"{section} svg").evaluate(MEASURE_MAP)
            assert len(sizes) >= 2 and min(sizes) >= 9 and cut == 0, (width, section)


def search(page, user, query):
    page.get_by_label("User").fill(user)
    page.get_by_role("searchbox").fill(query)
    page.get_by_role("button", name="Search").click()


def test_a_search_is_for_the_user_who_is_typed_and_outlasts_back_and_reload(visit, server):
    def shows(user, query, own, others):
        expect(page.locator("#outcome")).to_contain_text(f"for {user}, now, by the server's clock")
        expect(page.locator("h1")).to_have_text(f"What was learned about {user}")
        expect(page.locator("#context")).to_contain_text(own)
        expect(page.get_by_role("searchbox")).to_have_value(query)
        expect(page.get_by_label("User")).to_have_value(user)
        assert others not in page.content()

    page = visit(f"{server}/", http_credentials={"username": "", "password": TOKEN})
    addresses = set()
    page.on("request", lambda request: addresses.add(request.url))
    page.get_by_role("link", name="The report").click()
    ana, bo = (ANA, "Where do I live?", "Porto", "Tromsø"), ("bo", "My home?", "Tromsø", "Porto")
    for view in (ana, bo):
        search(page, *view[:2])
        shows(*view)
    page.get_by_role("link", name="Timeline").click()
    page.reload()
    shows(*bo)
    expect(page.locator("#timeline")).to_be_in_viewport()
    page.go_back()
    page.go_back()
    shows(*ana)
    page.locator("#graph circle", has_text="Marta").click()
    expect(page.locator("#graph .chosen")).to_contain_text("Corvid Bank")
    page.goto(f"{server}/docs")
    page.go_back()
    shows(*ana)
    page.go_back()
    expect(page.locator("h1")).to_have_text("What was learned")
    expect(page.locator("#context")).to_be_hidden()
    assert addresses == {f"{server}/{path}" for path in ("report", "context", "docs")}

    search(page, "Bo", "My home?")
    expect(page.locator("#outcome")).to_contain_text("no memory of a user 'Bo'")
    expect(page.locator("#context")).to_be_hidden()


def test_the_live_search_shows_the_context_that_an_agent_gets(visit, server, distilled):
    page = visit(f"{server}/report", http_credentials={"username": "", "password": TOKEN})
    page.get_by_label("User").fill("nobody")
    page.get_by_role("button", name="Show").click()
    expect(page.locator("#outcome")).to_contain_text("no memory of a user 'nobody'")
    page.get_by_label("User").fill(ANA)
    page.get_by_role("button", name="Show").click()
    expect(page.locator("#cards")).to_contain_text("Porto")
    assert page.url == f"{server}/report"

    question = "What is my wifi called?"
    page.get_by_role("searchbox").fill(question)
    page.get_by_label("Today").fill("2025-07-01")
    page.get_by_role("button", name="Search").click()
    expect(page.locator("#context")).to_contain_text("onerror")
    given = Snapshot.open(distilled / "indexes").context(question, ANA, now="2025-07-01")
    assert page.locator("#context").text_content() == given.text
    assert page.locator("img, #loose").count() == 0


def test_the_live_views_need_the_token(browser, server):
    client = browser.new_context().request
    assert client.get(f"{server}/report").status == 401
    assert client.post(f"{server}/report", form={"user": "bo"}).status == 401
