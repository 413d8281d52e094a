"""Plug-ins, found through real entry points on the import path."""

import json
import os
import shutil
import sys
import tomllib
from pathlib import Path

import pytest

from distill import Snapshot, plugins
from distill.config import Settings
from distill.errors import DistillError
from distill.ingest.formats.plugins import plugin_formats
from distill.journal import Entry
from distill.pipeline.cluster.worker import Assignment, distil_assignment
from distill.pipeline.doctor import examine
from distill.pipeline.run import Request, erase, run
from distill.pipeline.status import read_status
from distill.store.journal import post
from distill.workspace import Workspace
from tests.support import chat, distil, distill_command, only_steps

EXAMPLE = Path(__file__).parent.parent / "examples" / "helpdesk"
TICKETS = [json.loads(line) for line in (EXAMPLE / "tickets.jsonl").read_text().splitlines()]
PASSAGES = only_steps("passages")
ANA, BO = chat("a1", "ana", "I keep bees."), chat("b1", "bo", "I keep goats.")
PRELUDE = """
from distill.extend import *
def first(conversations, quote=None):
    message = conversations[0]["messages"][0]
    return [Source(conversations[0]["id"], message["id"], quote or message["content"])]
"""
KEEPER = 'Step(find=lambda c: [Finding(text="A keeper.", sources=first(c))])'


class Site:
    """A folder on the import path, with packages laid out as an installer leaves them."""

    def __init__(self, folder):
        self.folder = folder

    def install(self, project, code):
        name = project["name"].replace("-", "_")
        self.uninstall(name)
        (info := self.folder / f"{name}-{project['version']}.dist-info").mkdir()
        (info / "METADATA").write_text(f"Name: {project['name']}\nVersion: {project['version']}\n")
        lines = [
            line
            for group, points in project["entry-points"].items()
            for line in (f"[{group}]", *(f"{key} = {value}" for key, value in points.items()))
        ]
        (info / "entry_points.txt").write_text("\n".join(lines))
        (self.folder / f"{name}.py").write_text(code)

    def install_example(self, version=None):
        project = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]
        project["version"] = version or project["version"]
        self.install(project, (EXAMPLE / "distill_helpdesk.py").read_text())

    def add(self, group, expression, *, name="mine", package="acme", version="1"):
        points = {f"distill.{group}": {name: f"{package}:PLUGIN"}}
        project = {"name": package, "version": version, "entry-points": points}
        self.install(project, f"{PRELUDE}PLUGIN = {expression}")

    def uninstall(self, name):
        for info in self.folder.glob(f"{name}-*.dist-info"):
            shutil.rmtree(info)
        sys.modules.pop(name, None)
        plugins.installed.cache_clear()
        plugin_formats.cache_clear()


@pytest.fixture
def site(tmp_path_factory, monkeypatch):
    site = Site(tmp_path_factory.mktemp("site"))
    monkeypatch.syspath_prepend(site.folder)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.delenv("DISTILL_DEBUG", raising=False)
    yield site
    for module in site.folder.glob("*.py"):
        site.uninstall(module.stem)


def live(folder, user, kind="insight"):
    return Snapshot.open(folder / "indexes").memories(user, [kind])


def rerun(folder):
    return run(Workspace(folder), Request())


def test_the_example_runs_from_the_command_line(site, tmp_path):
    site.install_example()
    (tmp_path / "distill.toml").write_text(PASSAGES)
    path = os.pathsep.join([str(site.folder), str(EXAMPLE.parent.parent)])

    def command(*arguments):
        done = distill_command(tmp_path, *arguments, env=os.environ | {"PYTHONPATH": path})
        assert done.returncode == 0, done.stderr
        return done.stdout + done.stderr

    said = command("run", EXAMPLE / "tickets.jsonl")
    assert "'helpdesk' of distill-helpdesk 1.0.0 read 3 conversations" in said
    [found] = live(tmp_path, "ana")
    assert found.text == "The user has raised order ORD-7741 in 2 separate tickets."
    assert [each.conversation_id for each in found.sources] == ["ticket-101", "ticket-103"]
    assert found.data["premises"] == [] and found.data["details"]["tickets"] == 2
    assert not live(tmp_path, "bo")
    context = Snapshot.open(tmp_path / "indexes").context("Where is order ORD-7741?", user="ana")
    assert found.text in context.text
    assert f"{found.id} {found.text}" in command("cards", "--user", "ana")
    command("report", "--user", "ana")
    [page] = tmp_path.rglob("*.html")
    assert found.text in page.read_text() and "repeated_orders" in page.read_text()


def test_a_finding_keeps_its_id_and_obeys_the_journal(site, tmp_path):
    site.install_example()
    distil(tmp_path, TICKETS, only_steps("reflection", "repeated_orders"))
    [found] = live(tmp_path, "ana")
    target = {"memory": found.id}
    post(Workspace(tmp_path), [Entry("correct", "ana", target, {"text": "It came in the end."})])
    report, _ = distil(tmp_path, [*TICKETS, TICKETS[2] | {"ticket": 104}])
    [again] = live(tmp_path, "ana")
    assert (again.id, again.text, len(again.sources)) == (found.id, "It came in the end.", 3)
    assert not any(step.dropped["correction_unmatched"] for step in report.steps.values())
    post(Workspace(tmp_path), [Entry("retract", "ana", target)])
    assert "cards" not in rerun(tmp_path).steps and not live(tmp_path, "ana")


def test_findings_follow_their_package_and_the_settings(site, tmp_path):
    site.add("steps", KEEPER)
    distil(tmp_path, [ANA], PASSAGES)
    assert "mine" not in rerun(tmp_path).steps
    site.add("steps", KEEPER.replace("A keeper", "A farmer"), version="2")
    assert read_status(Workspace(tmp_path), 1, None).pending_users == 1
    assert "passages" not in rerun(tmp_path).steps
    assert [each.text for each in live(tmp_path, "ana")] == ["A farmer."]
    site.add("steps", "1 / 0", version="3")
    distil(tmp_path, [ANA], only_steps("passages"))  # which now skips the plug-in too
    assert not live(tmp_path, "ana")
    site.add("steps", KEEPER, version="4")
    distil(tmp_path, [ANA], PASSAGES)
    assert live(tmp_path, "ana")
    site.uninstall("acme")
    assert rerun(tmp_path).published and not live(tmp_path, "ana")


def test_findings_are_checked_and_given_tiers(site, tmp_path):
    site.add(
        "steps",
        """Step(find=lambda c: [
            Finding(text=c[0]["messages"][0]["prose"], sources=first(c, "have diabetes now")),
            Finding(text="The same again.", sources=first(c, "have **diabetes** now")),
            Finding(text="Invented.", sources=first(c, "wasps")),
            Finding(text="Of another user.", sources=[Source("b1", "b1-m1", "goats")]),
        ] * (c[0]["user_id"] == "ana"))""",
    )
    said = chat("a1", "ana", "I have **diabetes** now.\n\n```\nprint(1)\n```")
    report, _ = distil(tmp_path, [said, BO], PASSAGES)
    assert report.steps["mine"].dropped == {"quote_not_in_message": 2, "same_id": 1}
    [found] = live(tmp_path, "ana")
    assert (found.text, found.sources[0].quote) == ("I have diabetes now.", "have **diabetes** now")
    assert found.data["sensitivity"] == ["health"]


def test_a_new_format_reads_what_was_rejected_masks_it_and_obeys_erasures(site, tmp_path):
    paying = {"staff": False, "body": "My card is 4111 1111 1111 1111, for the hives."}
    logs = [ANA, BO, TICKETS[0] | {"comments": [paying]}, TICKETS[1]]
    report, _ = distil(tmp_path, logs, PASSAGES)
    assert report.steps["ingest"].dropped["unknown_format"] == 2
    post(Workspace(tmp_path), [Entry("erase", "bo")])
    site.install_example()
    run(Workspace(tmp_path), Request((str(tmp_path / "log.jsonl"),)))
    texts = " ".join(each.text for each in live(tmp_path, "ana", "passage"))
    assert "for the hives" in texts and "4111 1111" not in texts
    assert not live(tmp_path, "bo", "passage")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("table.csv", "who,words\nana,I keep bees.\n"),
        ("page.json", '{"data": [{"who": "ana", "words": "I keep bees."}]}'),
        ("like_a_page.json", '{"who": "ana", "words": "I keep bees.", "data": [1]}'),
        ("like_a_chat.json", '{"who": "ana", "words": "I keep bees.", "messages": []}'),
    ],
)
def test_no_built_in_reader_shadows_a_format(site, tmp_path, name, content):
    site.add(
        "formats",
        """LogFormat(recognise=lambda r: "words" in r, read=lambda r: [
            {"id": "c", "user_id": r["who"], "messages": [{"role": "user", "content": r["words"]}]}
        ])""",
    )
    (tmp_path / name).write_text(content)
    (tmp_path / "distill.toml").write_text(PASSAGES)
    run(Workspace(tmp_path), Request((str(tmp_path / name),)))
    assert [each.text for each in live(tmp_path, "ana", "passage")] == ["I keep bees."]


def finding(arguments):
    return f"Step(find=lambda c: [Finding({arguments})])"


def reading(result):
    return f"LogFormat(recognise=lambda r: True, read=lambda r: {result})"


@pytest.mark.parametrize(
    ("group", "name", "expression", "message"),
    [
        ("steps", "mine", "__import__('absent')", "could not be loaded.*absent"),
        ("steps", "mine", "__import__('sys').exit(0)", "could not be loaded"),
        ("steps", "mine", "print", "is not a distill.extend.Step"),
        ("steps", "cards", KEEPER, "a name that distill itself uses"),
        ("steps", "keeper", KEEPER, "a name that acme 1 uses"),
        (
            "steps",
            "mine",
            "Step(find=lambda c: int(str(c)))",
            "user '.+': ValueError at other.py",
        ),
        ("steps", "mine", "Step(find=lambda c: ['bees'])", "a list of distill.extend.Finding"),
        ("steps", "mine", finding("text='', sources=first(c)"), "1 to 600 characters"),
        ("steps", "mine", finding("text='x', sources=[]"), "needs sources"),
        ("steps", "mine", finding("text='x', sources=first(c), data={'a': {1}}"), "JSON object"),
        ("formats", "mine", "1 / 0", "could not be loaded"),
        ("formats", "openai", reading("[]"), "a name that distill itself uses"),
        ("formats", "mine", reading("open(str(r))"), r"log.jsonl, line 1: \w+Error at other.py"),
        ("formats", "mine", reading("r"), "a list of dicts"),
        ("formats", "mine", reading("[{'messages': [{1}]}]"), "only JSON values"),
    ],
)
def test_a_broken_plugin_is_named_and_loses_nothing(
    site, tmp_path, group, name, expression, message
):
    site.add("steps", KEEPER, name="keeper")
    _, before = distil(tmp_path, [ANA, BO], PASSAGES)
    site.add(group, expression, name=name, package="other")
    with pytest.raises(DistillError, match=f"'{name}' of other 1 .*{message}") as raised:
        distil(tmp_path, [ANA, BO])
    assert "bees" not in str(raised.value)
    site.uninstall("other")
    assert rerun(tmp_path).snapshot == before.version


def test_two_formats_that_recognise_one_record_are_both_named(site, tmp_path):
    site.install_example()
    site.add("formats", reading("[]"))
    with pytest.raises(DistillError, match=r"'helpdesk' of .* 'mine' of acme 1 both recognise"):
        distil(tmp_path, TICKETS, PASSAGES)


def test_an_erasure_takes_findings_with_it_whatever_is_broken(site, tmp_path):
    site.add("steps", KEEPER)
    others = [chat("a2", "ana", "I sell honey."), chat("c1", "cy", "I keep hens.")]
    distil(tmp_path, [ANA, BO, *others], PASSAGES)
    site.add("steps", "1 / 0", version="2")
    site.add("formats", "1 / 0", package="other")
    workspace = Workspace(tmp_path)
    post(workspace, [Entry("erase", "ana", {"conversation": "a1"})])
    assert erase(workspace).receipt["withdrawn"] == ["mine"]
    assert not live(tmp_path, "ana") and live(tmp_path, "ana", "passage") and live(tmp_path, "bo")
    post(workspace, [Entry("erase", "bo")])
    with pytest.raises(DistillError, match="could not be loaded"):
        rerun(tmp_path)
    assert not live(tmp_path, "bo") and live(tmp_path, "cy")


def test_doctor_lists_plugins_and_names_a_broken_one(site, tmp_path, monkeypatch):
    monkeypatch.setattr("distill.pipeline.doctor._check_local_models", lambda _: ("ok", ""))

    def checked():
        return next(each for each in examine(Workspace(tmp_path)) if each.check == "plug-ins")

    site.install_example()
    assert checked().verdict == "ok" and "'repeated_orders'" in checked().detail
    site.add("formats", "1 / 0")
    assert checked().verdict == "failed" and "'mine' of acme 1" in checked().detail


def test_a_worker_with_another_version_of_a_step_says_so(site, tmp_path):
    site.add("steps", KEEPER)
    work = Assignment(Workspace(tmp_path), Settings(), {"mine": "acme 2"}, [], {}, {}, {}, None)
    with pytest.raises(DistillError, match="worker lacks the step 'mine' of acme 2"):
        distil_assignment(work)
