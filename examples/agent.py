"""A small agent with memory: cards stay in its prompt, and tools fetch the details.

python examples/agent.py --indexes indexes --user maya --model gpt-6.1-terra "What should I pack?"

It reads OPENAI_API_KEY and, for another server that has the Responses API, OPENAI_BASE_URL.
"""

import argparse
from datetime import UTC, datetime
from typing import Any

from openai import OpenAI

from distill import Snapshot
from distill.integrations.responses import ResponsesTools

INSTRUCTIONS = """You are a personal assistant with a memory of this user.
Search it before you ask for something that they may have told you before.
If a request could mean several things that you remember, ask which."""
MAX_TOOL_ROUNDS = 5


def reply(client: OpenAI, model: str, memory: Snapshot, user: str, question: str) -> str:
    now = datetime.now(UTC)
    context = memory.context(question, user=user, budget=800, now=now)
    # The host binds the user: the model cannot name one.
    tools = ResponsesTools(memory.tools(user, now=now))
    items: list[Any] = [{"role": "user", "content": f"{context.recalled}\n\n{question}".strip()}]
    for rounds_left in range(MAX_TOOL_ROUNDS, -1, -1):
        response = client.responses.create(
            model=model,
            # The resident part is the same all day, so it goes where a provider can cache it.
            instructions=f"{INSTRUCTIONS}\n\n{context.resident}",
            input=items,
            tools=tools.schemas,
            tool_choice="auto" if rounds_left else "none",
            store=False,
            include=["reasoning.encrypted_content"],  # so that it can go on without storing
        )
        calls = [item for item in response.output if item.type == "function_call"]
        if not calls:
            break
        items += [*response.output, *map(tools.dispatch, calls)]
    return response.output_text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("question")
    parser.add_argument("--indexes", default="indexes", help="the folder or URL of the snapshots")
    parser.add_argument("--user", required=True)
    parser.add_argument("--model", required=True)
    options = parser.parse_args()
    memory = Snapshot.open(options.indexes)
    print(reply(OpenAI(), options.model, memory, options.user, options.question))


if __name__ == "__main__":
    main()
