"""Logs that give each view of the console something to show."""

from tests.report.logs import ANA, MARKUP
from tests.support import chat, only_steps

# One study for each decision about a rule, so that one run carries out all of them.
RULED = "".join(
    f"""
[[study]]
name = "{name}"
review = {str(name == "refunds").lower()}
fields.plan = {{ from = "metadata.plan" }}
outcome = {{ from = "metadata.refund" }}
"""
    for name in ("refunds", "credits", "returns", "repairs")
)
SETTINGS = f"""{only_steps("passages", "cards", "shared_topics", "studies")}
[publish]
shards = 2
{RULED}
[[study]]
name = "parcels"
about = "A customer wants to send a parcel"
fields.town = {{ question = "Which town is the parcel going to?" }}
"""
TOWNS = ["York", "Bath"]
REQUESTS = [
    "Please refund the double charge on the invoice.",
    "How can the password of the router be reset?",
]


def request(number):
    """Every customer calls their conversation c1. Half of them send a parcel."""
    parcel = f"I want to send a parcel to {TOWNS[number // 2 % 2]}."
    return chat(
        "c1",
        f"customer-{number}",
        REQUESTS[number // 2 % 2] if number % 2 else parcel,
        "That is sorted out.",
        at=f"2025-03-{number + 1:02}T10:00:00Z",
        metadata={
            "plan": "gold" if number < 15 else MARKUP,
            "refund": "granted" if number < 15 else "refused",
        },
    )


LOGS = [
    *map(request, range(20)),
    chat("a1", ANA, "Hello.", "Hi!", "I live in Leeds. My sister Marta works at Corvid Bank."),
    chat("a2", ANA, f"I love oolong tea. My wifi is called {MARKUP}.", at="2025-04-01T10:00:00Z"),
    chat("b1", "bo", "I live in Tromsø, and I repair harpsichords for İlkay."),
]
