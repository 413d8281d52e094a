"""Changing a model, an example or a data file redoes the work that rests on it, and no other."""

from pathlib import Path

import pytest

from distill import model_names
from distill.analysts.choosing import Limits
from distill.analysts.local.analyst import local_recipe
from distill.config import Settings
from distill.config.encoder import EncoderSettings
from distill.model_names import (
    ANSWERING_MODEL,
    MULTILINGUAL_MODEL,
    QUICK_ENTAILMENT_MODEL,
    REVISIONS,
    SEARCH_MODEL,
    SIMILARITY_MODEL,
)
from distill.models.embedder import Embedder
from distill.models.onnx.cache import converted
from distill.pipeline.backlog import pending_users
from distill.pipeline.order import all_steps
from distill.pipeline.run import open_session
from distill.steps.step import UserStep
from distill.store.conversations import user_logs
from distill.store.results import Stamp
from distill.store.warehouse import Warehouse
from distill.text import recipe
from distill.workspace import Workspace
from tests.support import chat, distil, only_steps

LOCAL = Settings()
CHAT = Settings.model_validate({"chat": {"model": "any", "base_url": "http://127.0.0.1:9/v1"}})
PERSONAL = {"cards", "events", "reflection"}
USER_STEPS = {step.name for step in all_steps() if isinstance(step, UserStep)}


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recipes")
    distil(folder, [chat("c1", "ana", "I keep bees.")], only_steps("passages"))
    return Workspace(folder)


@pytest.fixture
def redone(workspace, monkeypatch):
    """Gives the user steps that a change makes pending, and the jobs whose answers it outdates."""

    def survey(settings, stamps):
        local_recipe.cache_clear()
        recipe.text_recipe.cache_clear()
        with (
            Warehouse.open(workspace.warehouse) as warehouse,
            open_session(workspace, settings, warehouse, Limits()) as (session, _),
        ):
            pending = pending_users(session, user_logs(warehouse), stamps)
            of = session.tools.analyst.recipe
            jobs = {job.name: of(job) for step in session.steps for job in step.jobs}
        return pending[0].fingerprints if pending else {}, jobs

    def after(change, settings):
        done, old = survey(settings, {})
        change(monkeypatch)
        steps, new = survey(settings, {(s, "ana"): Stamp(f, True, "") for s, f in done.items()})
        return set(steps), {name for name in old if old[name] != new[name]}

    yield after
    local_recipe.cache_clear()
    recipe.text_recipe.cache_clear()


def new_revision(model):
    return lambda monkeypatch: monkeypatch.setitem(REVISIONS, model, "0" * 40)


def new_line(file):
    read = Path.read_text

    def edited(path, *arguments, **options):
        return read(path, *arguments, **options) + ("# more\n" if path.name == file else "")

    return lambda monkeypatch: monkeypatch.setattr(Path, "read_text", edited)


@pytest.mark.parametrize(
    ("change", "settings", "steps", "jobs"),
    [
        (new_revision(ANSWERING_MODEL), LOCAL, {"cases"}, {"read_case", "describe_case"}),
        (new_revision(QUICK_ENTAILMENT_MODEL), LOCAL, PERSONAL, {"reconcile", "gather_themes"}),
        (new_revision(QUICK_ENTAILMENT_MODEL), CHAT, set(), set()),
        (
            new_revision(SIMILARITY_MODEL),
            CHAT,
            {*PERSONAL, "summaries", "topics", "graph", "runs"},
            set(),
        ),
        (
            new_revision(MULTILINGUAL_MODEL),
            LOCAL,
            {*PERSONAL, "cases"},
            {"read_cards", "reconcile", "gather_themes", "read_case"},
        ),
        (new_revision(SEARCH_MODEL), LOCAL, USER_STEPS, set()),  # for their tiers
        (new_line("tiers.txt"), LOCAL, USER_STEPS, set()),
        (new_line("beings.txt"), LOCAL, PERSONAL, {"read_cards", "gather_events"}),
        (new_line("beings.txt"), CHAT, {"events", "reflection"}, set()),
        (new_line("examples.py"), LOCAL, {"graph"}, {"identify_entities"}),
        (new_line("examples.py"), CHAT, {"graph"}, set()),
    ],
)
def test_a_change_redoes_what_rests_on_it(redone, change, settings, steps, jobs):
    assert redone(change, settings) == (steps, jobs)


def test_new_tiers_redo_every_user_step_and_ask_no_model(redone):
    assert redone(new_line("tiers.toml"), LOCAL) == (USER_STEPS, set())


@pytest.mark.parametrize("settings", [LOCAL, CHAT])
def test_a_new_dictionary_redoes_all_but_paid_answers(redone, settings):
    steps, jobs = redone(lambda patch: patch.setattr(recipe, "version", str), settings)
    assert steps == USER_STEPS and bool(jobs) == (settings is LOCAL)


@pytest.mark.parametrize("backend", ["onnx", "sentence-transformers"])
def test_a_new_revision_of_the_encoder_gives_new_vectors(monkeypatch, backend):
    before = Embedder(EncoderSettings(backend=backend), None).keys(["Bees."], ["ana"])
    new_revision(SEARCH_MODEL)(monkeypatch)
    assert Embedder(EncoderSettings(backend=backend), None).keys(["Bees."], ["ana"]) != before


def test_paid_embeddings_keep_the_keys_that_they_were_stored_under():
    paid = Embedder(EncoderSettings(backend="openai", model=SEARCH_MODEL), None)
    assert paid.keys(["Bees."], ["ana"]) == ["86da0af81c78e744184dcf7992a09d48"]


def test_every_model_is_pinned_and_cached_by_its_revision():
    named = {v for k, v in vars(model_names).items() if k.endswith("_MODEL")}
    assert {model_names.FINE_TUNED.get(each, [each])[0] for each in named} == REVISIONS.keys()
    assert REVISIONS[SEARCH_MODEL] in converted(SEARCH_MODEL, "embedding").name
