"""Seeded, varied logs of any size. Every conversation is a function of the seed and its number.

python -m benchmarks.logs --messages 10000 --shape assistant > logs.jsonl
"""

import argparse
import json
import random
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

START = datetime(2025, 1, 6, 9, tzinfo=UTC)
CONVERSATIONS_PER_USER = 12
"""In the "assistant" shape. A conversation has about eight messages."""

_WORDS = {
    "name": "Anouk Bashir Chiara Dmitri Efua Farid Greta Hiro Ilse Joao Keira Lucian Mirela Nadir",
    "kin": "sister brother daughter son mother father partner neighbour cousin",
    "city": "Porto Gdansk Leeds Osaka Tulsa Ghent Quito Perth Accra Tartu Lyon Busan Regina Pune",
    "job": "welder florist pharmacist surveyor translator baker paralegal midwife electrician",
    "food": "lentils oysters coriander mushrooms tofu aubergine liquorice dumplings olives kimchi",
    "hobby": "climbing pottery birdwatching chess rowing knitting cycling astronomy sketching",
    "thing": "router kettle bicycle laptop sofa printer camera dishwasher tent guitar heater",
    "fault": "rattling leaking overheating flickering humming sticking squeaking stalling",
    "firm": "Norvia Halden Brightmoor Quillon Astermark Veldt Corriga Tessel Ombra Kestrel",
    "month": "January February March April May June July August September October November",
    "subject": "pensions tides sourdough mortgages composting insomnia inflation vaccines jazz",
}
WORDS = {slot: words.split() for slot, words in _WORDS.items()}

EXCHANGES = (
    ("I work as a {job} in {city}, and my shifts moved to {n} in the morning.",
     "An early start helps if you move dinner forward by {n} minutes each evening."),
    ("My {kin} {name} is visiting on {month} {n} and cannot eat {food}.",
     "I would plan {n} simple meals without {food}, and ask {name} about sauces."),
    ("The {thing} I bought from {firm} keeps {fault}. The order number is {code}.",
     "I have opened claim {code2} with {firm}. They will answer within {n} days."),
    ("Can you explain {subject} in about {n} sentences, as you would to a {job}?",
     "Think of {subject} as a balance of {n} forces that rarely settle at once."),
    ("I really love {hobby}, I have been at it for {n} years now with {name}.",
     "After {n} years of {hobby}, a club in {city} could bring a fresh challenge."),
    ("Book me a train to {city} on {month} {n}, a window seat if there is one.",
     "Your {firm} train to {city} is booked for {month} {n}, reference {code}."),
    ("I can't stand {food}, so leave it out of the {n} recipes for {month}.",
     "Noted. Here are {n} dishes for {month} that use no {food} at all."),
    ("Which is better value at {n}0 euros, a used {thing} or one from {firm}?",
     "At {n}0 euros a used {thing} wins, unless it has been {fault}."),
    ("We moved to {city} last {month}, and the rent is {n}50 a month.",
     "For {city}, {n}50 is fair. Remember to register your address by {month}."),
    ("What should I read about {subject} before I meet {name} in {n} days?",
     "Start with one short history of {subject}, and bring {name} {n} questions."),
)  # fmt: skip
REQUESTS = (
    "My {thing} keeps {fault}, order {code}.",
    "I was charged {n} euros twice in {month}.",
    "Please deliver order {code} to {city} instead.",
    "I want to return the {thing}, it arrived {n} days late.",
    "How do I reset the password for my {thing} account?",
)
GREETING = "Thank you for contacting the help desk. This chat may be recorded for training."
HOLDING = "I am sorry to hear that. Please hold on while I look at your account."
CLOSING = "Is there anything else I can help you with today? Please rate this chat afterwards."


def assistant_conversation(number: int, seed: int = 0, user: int | None = None) -> dict[str, Any]:
    """A returning user's chat with a general assistant."""
    rng = random.Random(f"{seed}-{number}")
    turns = []
    for said, answered in rng.sample(EXCHANGES, rng.randint(2, 6)):
        slots = _slots(rng)
        turns += [("user", said.format(**slots)), ("assistant", answered.format(**slots))]
    owner = number // CONVERSATIONS_PER_USER if user is None else user
    return _conversation(number, owner, turns)


def desk_conversation(number: int, seed: int = 0, user: int | None = None) -> dict[str, Any]:
    """A short chat with a support desk, mostly canned text. Users have one to three."""
    rng = random.Random(f"{seed}-{number}")
    slots = _slots(rng)
    turns = [
        ("assistant", GREETING),
        ("user", rng.choice(REQUESTS).format(**slots)),
        ("assistant", HOLDING),
        ("assistant", "That is sorted out, under ticket {code2}.".format(**slots)),
        ("user", rng.choice(("Thanks.", "Great, thank you.", "OK."))),
        ("assistant", CLOSING),
    ]
    owner = 3 * (number // 6) + (0, 1, 1, 2, 2, 2)[number % 6] if user is None else user
    return _conversation(number, owner, turns)


SHAPES = {"assistant": assistant_conversation, "desk": desk_conversation}


def conversations(
    messages: int, shape: str = "assistant", seed: int = 0
) -> Iterator[dict[str, Any]]:
    number = 0
    while messages > 0:
        conversation = SHAPES[shape](number, seed)
        yield conversation
        number, messages = number + 1, messages - len(conversation["messages"])


def _slots(rng: random.Random) -> dict[str, object]:
    codes = {
        name: f"{rng.choice('ABKRX')}{rng.randrange(10**5, 10**6)}" for name in ("code", "code2")
    }
    return (
        {slot: rng.choice(words) for slot, words in WORDS.items()}
        | codes
        | {"n": rng.randint(2, 28)}
    )


def _conversation(number: int, user: int, turns: list[tuple[str, str]]) -> dict[str, Any]:
    return {
        "id": f"c{number}",
        "user_id": f"u{user}",
        "created_at": (
            START + timedelta(days=9 * (number % CONVERSATIONS_PER_USER), minutes=number)
        ).isoformat(),
        "messages": [{"role": role, "content": text} for role, text in turns],
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=10_000)
    parser.add_argument("--shape", choices=SHAPES, default="assistant")
    parser.add_argument("--seed", type=int, default=0)
    for each in conversations(**vars(parser.parse_args())):
        print(json.dumps(each))
