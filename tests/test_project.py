"""The command as a newcomer meets it, and the files that must agree with the code."""

import os
import re
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

from distill.config import Settings
from distill.config.loading import load_settings
from distill.errors import UsageError
from distill.model_names import REVISIONS
from distill.scaffold import COPIED, TEMPLATES
from distill.workspace import Workspace
from scripts.reference import DOCS, PAGES
from tests.support import chat, distill_command, write_log

ROOT = Path(__file__).parent.parent


def test_help_imports_nothing_heavy():
    program = "import sys, distill.cli; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    heavy = {"numpy", "duckdb", "pydantic", "prefect", "torch", "faiss", "rich", "polars", "openai"}
    assert "distill.cli.run" in modules and heavy.isdisjoint(modules)


def test_init_writes_settings_whose_defaults_are_the_real_ones(tmp_path):
    assert distill_command(tmp_path / "new", "init").returncode == 0
    workspace = Workspace(tmp_path / "new")
    assert load_settings(workspace) == Settings()
    blocks = workspace.settings_file.read_text().split("\n\n")
    optional = [
        block
        for block in blocks
        if not re.search(r"Required\.|^# \[(\[|chat|study|.*NAME)", block, re.M)
    ]
    lines = re.findall(r"^# (.*)(?<!\.\.\.)$", "\n".join(optional), re.M)
    assert (
        len(lines) > 20 and Settings.model_validate(tomllib.loads("\n".join(lines))) == Settings()
    )


def test_init_keeps_existing_files(tmp_path):
    (tmp_path / "distill.toml").write_text("# mine")
    distill_command(tmp_path, "init")
    assert (tmp_path / "distill.toml").read_text() == "# mine"


@pytest.mark.parametrize("name", COPIED)
def test_init_writes_the_checkouts_own_flows(name):
    assert (TEMPLATES / name).read_text() == (ROOT / name).read_text()


@pytest.mark.parametrize("page", PAGES)
def test_the_generated_reference_is_current(page):
    assert (DOCS / page).read_text(encoding="utf-8") == PAGES[page](), "run `make docs`"


def test_the_manual_gives_each_models_revision():
    rows = re.findall(
        r"huggingface\.co/(\S+)\) \| `(\w+)`", (DOCS / "models.md").read_text("utf-8")
    )
    assert dict(rows) == REVISIONS


def prose_of(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.S)


def anchors_of(page):
    """As GitHub makes them, with a number after a heading that came before."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    names = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
    return {*names, *(f"{name}-{names[:n].count(name)}" for n, name in enumerate(names))}


def test_the_manuals_links_lead_somewhere_and_the_readme_lists_every_page():
    broken = []
    for page in [ROOT / "README.md", ROOT / "indexes" / "README.md", *DOCS.glob("*.md")]:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose_of(page)):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert not broken
    listed = re.findall(r"\(docs/([\w-]+\.md)", prose_of(ROOT / "README.md"))
    assert set(listed) == {page.name for page in DOCS.glob("*.md")}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("[publish]\nshard = 4", "`publish.shard` is not a setting. Did you mean `shards`?"),
        ("day_first = true", "`day_first` goes under [logs]."),
        ("[logs]\nsources = ['x']", "`sources` goes at the top"),
        ("expect = ['x']", "`expect` goes under [[probe]]."),
        ("sources = 'logs'", "`sources` must be a list"),
        ("[encodr]", "Did you mean `encoder`?"),
        ("[publish]\nshards = 0", "`publish.shards`: Input should be greater than or equal to 1"),
        ("[[probe]]\nexpect = ['x']", "`probe[1].query` is required."),
        ("sources = [\n[run]\nskip =", "line 2"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, settings, message):
    (tmp_path / "distill.toml").write_text(settings)
    with pytest.raises(UsageError, match=re.escape(message)):
        load_settings(Workspace(tmp_path))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["run"], "nothing to distil"), (["run", "absent.jsonl"], "absent.jsonl")],
)
def test_wrong_usage_gets_one_message(tmp_path, arguments, message):
    done = distill_command(tmp_path, *arguments)
    assert done.returncode == 2 and message in done.stderr and len(done.stderr.splitlines()) == 1


def test_a_misspelt_workspace_is_named_and_not_made(tmp_path):
    done = distill_command(tmp_path / "memroy", "run")
    assert done.returncode == 2 and "memroy" in done.stderr and not any(tmp_path.iterdir())


def test_a_model_that_cannot_be_downloaded_is_named(tmp_path):
    log = write_log(tmp_path / "log.jsonl", [chat("c1", "ana", "I keep bees.")])
    offline = {
        "HF_HUB_OFFLINE": "1",
        "HF_HOME": str(tmp_path / "hf"),
        "DISTILL_CACHE": str(tmp_path),
    }
    done = distill_command(tmp_path, "run", log, env=os.environ | offline)
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert re.search(r"The model \S+/\S+ could not be downloaded", done.stderr)


def test_the_wheel_holds_every_file_of_the_package(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    files = (path for path in (ROOT / "distill").rglob("*") if path.is_file())
    wanted = {str(path.relative_to(ROOT)) for path in files if "__pycache__" not in path.parts}
    assert wanted <= set(zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist())
