import json

import pytest

from distill.errors import UsageError
from tests.chat.desk import KEY
from tests.mock_openai import error, text


def examine(desk):
    """The exit status, and each check's verdict and detail."""
    done = desk.command("doctor", "--json")
    checks = json.loads(done.stdout)["checks"]
    return done.exit_code, {
        each["check"]: f"{each['verdict']}: {each['detail']}" for each in checks
    }


def test_each_model_gets_a_short_and_a_long_request(desk, server):
    desk.configure(toml='models.read_cards = "large"\nprices.mock = { input = 2, output = 10 }')
    status, checks = examine(desk)

    assert status == 0
    assert [chat.body["model"] for chat in server.chats] == ["mock", "mock", "large", "large"]
    assert server.chats[0].tokens < 200 and 25_000 < server.chats[1].tokens < 32_000
    assert len(server.embedded) == 1
    assert checks["price of mock"] == "ok: $2.00 in, $10.00 out, a million tokens."
    assert checks["price of large"].startswith("warning")


@pytest.mark.parametrize(
    ("response", "status", "finding"),
    [
        (error(401, f"Incorrect key {KEY}."), 1, "refused the key"),
        (error(404, "No such model.", "model_not_found"), 1, "does not know the model"),
        (error(429, "Add credit.", "insufficient_quota"), 1, "quota is exhausted"),
        (text("Five, I think."), 0, "unusable (not JSON)"),
    ],
)
def test_a_fault_is_named_and_the_other_checks_go_on(
    desk, server, monkeypatch, response, status, finding
):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.always = response
    exit_code, checks = examine(desk)
    assert exit_code == status and finding in checks["model mock"]
    assert "price of mock" in checks and KEY not in str(checks)


def test_what_the_server_lacks_is_named(desk, server):
    rejection = error(400, "Unsupported parameter: 'temperature'.")
    server.always = lambda chat: rejection if "temperature" in chat.body else None
    assert examine(desk)[1]["model mock"] == f"ok: {server.url} answers, without temperature."


def test_a_missing_batch_api_is_found_before_the_night(desk, server):
    desk.configure(mode="batch")
    server.intercept = lambda method, path, serve: error(404) if "batches" in path else serve()
    status, checks = examine(desk)
    assert status == 1 and "has no Batch API" in checks["batches"]


def test_batch_files_need_no_server(desk, server):
    desk.configure(mode="files")
    assert examine(desk)[0] == 0 and not server.chats


def test_a_misnamed_prompt_is_noticed(desk):
    desk.workspace.prompts.mkdir()
    (desk.workspace.prompts / "read_card.md").write_text("Read it.")
    assert "Did you mean read_cards.md?" in examine(desk)[1]["prompts"]


def test_a_misspelt_setting_is_named(desk):
    desk.configure(concurency=2)
    with pytest.raises(UsageError, match="concurency"):
        desk.command("doctor")


def test_a_source_that_is_missing_is_named(desk):
    settings = desk.workspace.settings_file
    settings.write_text(f'sources = ["log.jsonl", "gone.jsonl"]\n{settings.read_text()}')
    status, checks = examine(desk)
    assert status == 1 and "gone.jsonl" in checks["sources"]


def test_a_model_that_reasons_is_pointed_out(desk, server):
    server.always = text('{"sum":5}', reasoning_content="Two and three.")
    assert "It reasons" in examine(desk)[1]["model mock"]


def test_a_server_that_cuts_long_prompts_fails(desk, server):
    cut = text('{"sum":0}', usage={"prompt_tokens": 2050, "completion_tokens": 5})
    server.always = lambda chat: cut if chat.tokens > 4096 else None
    status, checks = examine(desk)
    assert status == 1 and "it read 2,050 of about" in checks["model mock"]
    desk.configure(context_tokens=4096)
    assert examine(desk)[0] == 0


def test_what_is_learned_in_a_fresh_workspace_is_kept(desk, server):
    rejection = error(400, "Unsupported parameter: 'temperature'.")
    server.always = lambda chat: rejection if "temperature" in chat.body else None
    examine(desk)
    server.chats.clear()
    desk.run()
    assert not any("temperature" in chat.body for chat in server.chats)
