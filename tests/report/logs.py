"""Logs that give every section of the report something to show."""

from tests.support import chat

MARKUP = '<img src=x onerror=alert(1)></script><b id="loose">'
ANA = f"ana{MARKUP}"

SETTINGS = """
[[study]]
name = "refunds"
fields.plan = { from = "metadata.plan" }
fields.months = { from = "metadata.months", type = "number" }
outcome = { from = "metadata.refund" }
"""
REQUESTS = [
    "Please refund the double charge on the invoice for the subscription.",
    "The parcel with the bicycle helmet arrived with a cracked shell.",
    "How can the password of the router be reset after a firmware update?",
]
LOGS = [
    *(
        chat(
            f"desk-{n}",
            f"customer-{n}",
            REQUESTS[n % 3],
            "That is sorted out.",
            metadata={
                "plan": "gold" if n < 18 else MARKUP,
                "months": n * 7 % 24,
                "refund": "granted" if n < 18 else "refused",
            },
        )
        for n in range(24)
    ),
    chat("a1", ANA, "I live in Leeds. My sister Marta Quist works at Corvid Bank.", "Noted."),
    chat("a2", ANA, f"I love oolong tea. My wifi is called {MARKUP}.", at="2025-04-01T10:00:00Z"),
    chat("b1", "bo", "I live in Tromsø, and I repair harpsichords."),
    chat(
        "a3",
        ANA,
        "I moved to Porto last week. Marta Quist is still at Corvid Bank.",
        at="2025-06-02T10:00:00Z",
    ),
]
