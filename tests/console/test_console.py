"""Each view and each change, in Chromium. `visit` fails on a console error or outside request."""

import json
import re
import shutil
from urllib.parse import unquote

import polars as pl
import pytest
from playwright.sync_api import expect

from distill import DistillError, Snapshot
from distill.console.addresses import Addresses
from distill.pipeline.lock import hold
from distill.pipeline.run import Request, run
from distill.store.runs import load_runs, save_running
from distill.workspace import Workspace
from tests.console.conftest import client_of, serving
from tests.console.logs import ANA, LOGS, MARKUP, SETTINGS
from tests.support import chat, command, distil

TOKEN = "a-token-for-the-test"
LABELS = 5


def follow(page, name, **options):
    click(page, page.get_by_role("link", name=name, **options))


def click(page, targets):
    with page.expect_navigation():
        targets.first.click()
    assert page.evaluate("!document.querySelector('img, #loose')"), "markup became part of the page"
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def find(page, words):
    page.get_by_role("searchbox").fill(words)
    key(page, "Enter")


def press(page, name):
    click(page, page.get_by_role("button", name=name))


def check(page, words):
    memories = page.locator("#cards .memory, #preferences .memory", has_text=words)
    click(page, memories.get_by_role("link"))


def address(folder, view, **arguments):
    """For going straight to a view to which another test has found the way."""
    return Addresses(Workspace(folder).console_key).to(view, **arguments)


def text_of(url, path):
    """A page that needs no script is far cheaper to read without the browser."""
    with client_of(url) as client:
        answer = client.get(path).raise_for_status()
    return " ".join(re.sub("<[^>]*>", "", answer.text).split())


def intervals(page):
    """The chart's estimates, as it prints them."""
    return page.locator("#statistics .bars").last.inner_text().split()


def width(page):
    """Of the interval of Bath's share."""
    low, high = re.search(r"Bath \S+ (\S+)% to (\S+)%", " ".join(intervals(page))).groups()
    return float(high) - float(low)


def key(page, name):
    with page.expect_navigation():
        page.keyboard.press(name)


def test_a_half_remembered_user_leads_to_a_quote_in_its_conversation(visit, console):
    page = visit(f"{console}/users", viewport={"width": 360, "height": 740})
    addresses = []
    page.on("request", lambda request: addresses.append(unquote(request.url)))
    find(page, "MER-1")
    expect(page.locator("#named td a")).to_have_count(11)
    find(page, "corvid sister")
    expect(page.locator("#said mark")).to_have_text(["sister", "Corvid"])
    follow(page, "ana<img")
    expect(page.locator("h1")).to_have_text(ANA)
    expect(page.locator("#profile")).to_contain_text("Leeds")
    with page.expect_download() as download:
        page.get_by_role("link", name="Export").click()
    exported = json.loads(download.value.path().read_text())
    assert exported["conversations"] == [each for each in LOGS if each["user_id"] == ANA]
    assert {each["user"] for each in exported["memories"]} == {ANA}

    check(page, "Leeds")
    expect(page.locator(".transcript mark")).to_contain_text(["I live in Leeds"])
    expect(page.locator(".transcript li")).to_have_count(2)
    follow(page, "The whole conversation")
    expect(page.locator(".transcript li")).to_have_count(3)
    for _ in range(3):
        page.go_back()
    page.reload()
    expect(page.get_by_role("searchbox")).to_have_value("corvid sister")
    assert not re.search("ana<|onerror|corvid|mer-1|leeds", " ".join(addresses), re.IGNORECASE)


def test_a_word_is_found_whatever_its_letters(console, distilled):
    assert "İlkay. 1 conversation" in text_of(
        console, address(distilled, "users", words="İlkay TROMSØ")
    )


def test_a_bar_and_a_clause_open_their_cases(visit, console):
    page = visit(f"{console}/studies")
    follow(page, "refunds")
    page.locator(".statistic", has_text="refunds: plan").locator(".track").nth(1).click()
    expect(page.locator("h1")).to_have_text(f"plan is {MARKUP}")
    expect(page.locator(".cases tr:has(td)")).to_have_count(5)
    page.go_back()
    page.locator(".statistic", has_text="refunds: plan").get_by_role("link").last.click()
    expect(page.locator(".cases tr:has(td)")).to_have_count(3)
    page.go_back()
    clause = page.locator(".clause", has_text="granted")
    expect(clause).to_contain_text("15 cases, 0 counterexamples")
    clause.locator("small").click()
    expect(page.locator(".cases tr:has(td)")).to_have_count(15)


def test_a_disc_leads_to_its_users_conversations_and_their_trend(visit, console):
    page = visit(f"{console}/topics")
    disc = page.locator("circle", has_text=re.compile("parcel", re.IGNORECASE)).first
    size = int(re.search(r": (\d+) conv", disc.text_content())[1])
    disc.click()
    rows = page.locator("#conversations li")
    expect(rows).to_have_count(size)  # though every customer has a conversation of that id
    assert all("parcel" in each for each in rows.all_inner_texts())
    days = page.locator(".trend li").evaluate_all("all => all.map(each => each.title)")
    assert (len(days), sum(int(each.split()[1]) for each in days)) == (32, size)
    follow(page, "I want to send a parcel")
    expect(page.locator(".transcript")).to_contain_text("That is sorted out.")


def test_the_playground_names_its_user_and_survives_a_reload(visit, console, distilled):
    page, snapshot = visit(f"{console}/playground"), Snapshot.open(distilled / "indexes")
    for user, question in (("bo", "Where do I live?"), (ANA, "What is my wifi called?")):
        page.get_by_label("User").fill(user)
        find(page, question)
        expect(page.locator("#whose")).to_have_text(f"For {user}")
        page.reload()
        assert page.locator("#context").text_content() == snapshot.context(question, user).text
    follow(page, "wifi")
    expect(page.locator("mark").first).to_contain_text("onerror")
    page.go_back()
    page.get_by_label("User").fill("Bo")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("no memory of a user 'Bo'")
    expect(page.locator("#context")).to_have_count(0)


def test_runs_show_progress_and_why_one_failed(visit, changing):
    folder, url = changing
    probe = '[[probe]]\nquery = "Who repairs lutes?"\nexpect = ["nobody"]\n'
    with pytest.raises(DistillError):
        distil(folder, [chat("b2", "bo", "Hello again.")], SETTINGS + probe)
    workspace = Workspace(folder)
    going = load_runs(workspace)[0] | {"started_at": "2099-01-01T00:00:00Z"}
    with hold(workspace, "run"):
        save_running(workspace, going | {"outcome": "unfinished", "progress": "cards: 1 of 9"})
        page = visit(f"{url}/runs")
        expect(page.locator("#progress")).to_contain_text("cards: 1 of 9")
        expect(page.locator("#progress")).to_contain_text("failed its audit")
        save_running(workspace, going | {"outcome": "unfinished", "progress": "cards: 5 of 9"})
        expect(page.locator("#progress")).to_contain_text("cards: 5 of 9")
    expect(page.locator("#history")).to_contain_text("was killed")
    expect(page.locator("header")).to_contain_text("is not live")
    expect(page.locator("#held")).to_contain_text("The rule of refunds")
    page.locator("#history tr", has_text="failed").get_by_role("link").click()
    expect(page.locator("header")).to_contain_text("the answer to probe 1 lacks")
    expect(page.locator("#steps")).to_contain_text("ingest")


def test_corrections_labels_and_decisions_wait_and_are_then_obeyed(visit, changing):
    folder, url = changing
    ana, parcels = address(folder, "user", user=ANA), address(folder, "study", study="parcels")
    page = visit(f"{url}/users")
    follow(page, "ana<img")
    check(page, "Leeds")
    page.get_by_label("What it should say").fill("The user lives in <b id=loose>Porto.")
    press(page, "Correct")
    expect(page.locator(".waiting")).to_contain_text("Correct a memory to")
    follow(page, "ana<img")
    expect(page.locator("#cards .memory", has_text="Leeds")).to_contain_text("change waiting")
    check(page, "oolong")
    press(page, "Retract")

    decisions = {"credits": "Pin", "returns": "Block", "repairs": "Release", "refunds": "Approve"}
    for study, button in decisions.items():
        page.goto(url + address(folder, "study", study=study))
        press(page, button)
        expect(page.locator("#rule .waiting")).to_contain_text(f"{button} rule")
    follow(page, "unknown")
    follow(page, "b1")
    press(page, "Correct")
    expect(page.get_by_role("alert")).to_contain_text("Nothing was changed")
    for field, value in (("plan", "gold"), ("outcome", "granted")):  # the second keeps the first
        page.get_by_label(field).fill(value)
        press(page, "Correct")

    page.goto(url + parcels)
    follow(page, "Label a sample")
    key(page, "s")
    page.keyboard.press("1")
    page.keyboard.type("York" if "Bath" in page.inner_text(".transcript") else "Bath")
    key(page, "Enter")
    expect(page.locator(".statistic")).to_contain_text("read 0% right")
    first = width(page)
    for _ in range(LABELS - 1):
        key(page, "Enter")
    assert width(page) < first
    promised, accuracy = intervals(page), page.locator(".statistic .tag").first.inner_text()

    # A run that only stages has taken them from the inbox, but nobody is served them yet.
    run(Workspace(folder), Request(stage=True))
    assert f"Waiting for a run{2 + len(decisions) + 2 + LABELS} " in text_of(url, "/studies")
    _, snapshot = distil(folder, LOGS)
    follow(page, "Runs", exact=True)
    expect(page.locator("#waiting")).to_contain_text("No change is waiting")
    expect(page.locator("#changes li", has_text="Porto")).to_contain_text("reworded")
    texts = " ".join(each.text for each in snapshot.memories(ANA, ["card", "preference"]))
    assert "Porto" in texts and "Leeds" not in texts and "oolong" not in texts
    assert "Porto. corrected" in text_of(url, ana)
    assert snapshot.count("refunds", {"plan": "gold"}).total == 16
    golden = text_of(url, address(folder, "cases", study="refunds", field="plan", value="gold"))
    assert "gold corrected from unknown granted corrected from unknown" in golden
    for study, state in zip(decisions, ("pinned", "blocked", "served", "served"), strict=True):
        assert f"Rule {state}" in text_of(url, address(folder, "study", study=study))
        outcome = snapshot.decide(study, {"plan": "gold"}).outcome
        assert outcome == (None if state == "blocked" else "granted")
    page.goto(url + parcels)
    expect(page.locator(".statistic .tag").first).to_have_text(accuracy)
    assert intervals(page) == promised


def test_a_user_a_conversation_and_a_memory_are_erased(visit, changing):
    folder, url = changing
    page = visit(f"{url}/users")
    follow(page, "bo", exact=True)
    follow(page, "Erase")
    press(page, "Erase")
    expect(page.locator(".waiting")).to_contain_text("Erase all that is stored")
    page.goto(url + address(folder, "conversation", user=ANA, id="a2"))
    follow(page, "Erase the conversation")
    press(page, "Erase")
    check(page, "Leeds")
    follow(page, "Erase with its quotes")
    press(page, "Erase")

    _, snapshot = distil(folder, LOGS)
    texts = " ".join(each.text for each in snapshot.memories(ANA, history=True))
    assert not snapshot.knows("bo") and "Corvid" in texts
    assert "Leeds" not in texts and "oolong" not in texts
    files = Workspace(folder).tables.rglob("*.parquet")
    stored = " ".join(str(pl.read_parquet(file).rows()) for file in files).lower()
    assert "corvid" in stored and not re.search("'bo'|harpsichord|tromsø|oolong|leeds", stored)
    assert "No user said" in text_of(url, address(folder, "users", words="oolong"))


@pytest.mark.parametrize(
    "headers",
    [
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Origin": "http://elsewhere.test"},
        {"Origin": "null"},
        {"Host": "elsewhere.test"},
    ],
)
def test_another_site_can_neither_read_nor_change(console, distilled, headers):
    with client_of(console) as client:
        user = client.get(re.search(r'"(/user/.*?)"', client.get("/users").text)[1]).text
        asking = client.get(re.search(r'"(/erasure/.*?)"', user)[1]).text
        erase = re.search(r'action="(.*?)"', asking)[1]
        assert client.get("/users", headers=headers).status_code == 403
        assert client.post(erase, headers=headers).status_code == 403
        assert client.get(erase).status_code == client.post(erase[:-4]).status_code == 404
    assert not any(Workspace(distilled).inbox.glob("*"))


def test_beyond_loopback_it_needs_its_own_token(distilled, monkeypatch):
    monkeypatch.setenv("DISTILL_TOKEN", TOKEN)
    monkeypatch.setattr("distill.serve.http.listen", None)  # it must stop before it listens
    refused = command(distilled, "console", "--host", "0.0.0.0")
    assert refused.returncode == 2 and "DISTILL_CONSOLE_TOKEN" in refused.stderr
    with serving(distilled, TOKEN) as url, client_of(url) as client:
        wrong = client.get("/users", auth=("", "a-guess"))
        assert wrong.status_code == 401 and "<h1>" in wrong.text and "customer" not in wrong.text
        assert "customer" in client.get("/users", auth=("", TOKEN)).text


def test_before_the_first_run_it_shows_what_was_ingested(distilled, tmp_path):
    shutil.copy(distilled / "log.jsonl", tmp_path)
    assert command(tmp_path, "ingest", tmp_path / "log.jsonl").returncode == 0
    with serving(tmp_path) as url, client_of(url) as client:
        for view in ("studies", "topics", "playground", "runs"):
            assert "No snapshot is live" in client.get(f"/{view}").text
        user = client.get(re.search(r'"(/user/.*?)"', client.get("/users").text)[1]).text
        assert "oolong" in user and "has no memory of this user" in user
