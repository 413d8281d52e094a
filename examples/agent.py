"""A small agent with memory: cards stay in its prompt, and tools fetch the details.

python examples/agent.py --indexes indexes --user maya --model gpt-5-mini "What should I pack?"

It reads OPENAI_API_KEY and, for another provider or a local server, OPENAI_BASE_URL.
"""

import argparse
from datetime import UTC, datetime
from typing import Any

from openai import OpenAI

from distill import Snapshot

INSTRUCTIONS = """You are a personal assistant with a memory of this user.
Search it before you ask for something that they may have told you before.
If a request could mean several things that you remember, ask which."""
MAX_TOOL_ROUNDS = 5


def reply(client: OpenAI, model: str, memory: Snapshot, user: str, question: str) -> str:
    now = datetime.now(UTC)
    context = memory.context(question, user=user, budget=800, now=now)
    tools = memory.tools(user, now=now)  # the host binds the user: the model cannot name one
    # The resident part is the same all day, so it goes where a provider can cache it.
    messages: list[Any] = [
        {"role": "system", "content": f"{INSTRUCTIONS}\n\n{context.resident}"},
        {"role": "user", "content": f"{context.recalled}\n\n{question}".strip()},
    ]
    for rounds_left in range(MAX_TOOL_ROUNDS, -1, -1):
        completion = client.chat.completions.create(
            model=model,
            messages=messages,
            tools=tools.schemas,
            tool_choice="auto" if rounds_left else "none",
        )
        message = completion.choices[0].message
        if not message.tool_calls:
            break
        messages += [message, *map(tools.dispatch, message.tool_calls)]
    return message.content or ""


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
