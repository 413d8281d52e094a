"""The personal steps on hand-made claims, so that a test does not depend on the reader."""

from distill.analysts.jobs.read_cards import Claim, ReadCards, Reading
from distill.analysts.jobs.reconcile import Links, Reconcile
from distill.analysts.local.analyst import LocalAnalyst
from tests.personal.support import Known, talk


def claim(text, subject="life.activity", value="", **more):
    """Unless it is given another, its quote is its text."""
    plain = {"message": 1, "quote": text, "kind": "fact", "key": "", "value": value}
    return Claim(**plain | {"text": text, "subject": subject} | more)


def taste(text, value, kind="like", **more):
    return claim(text, "life.taste", value, kind=kind, **more)


def told(day, *claims, role="user", name=None, message=None, **reading):
    """A conversation of one message, and what is read in it."""
    turn = role, name, message or " ".join(each.quote for each in claims)
    turns = [turn] if role == "user" else [turn, ("user", None, "Thanks.")]
    return talk(day, *turns), Reading(**{"occasion": "", "claims": claims} | reading)


def known(*scenes, answers=None, **options):
    """The reconciler links nothing. `answers` has functions for other jobs, by their names."""
    readings = {conversation.messages[0].content: reading for conversation, reading in scenes}
    scripted = {
        ReadCards.name: lambda job: readings[job.turns[0].text],
        Reconcile.name: lambda job: Links(links=[]),
    } | (answers or {})

    class Scripted(LocalAnalyst):
        def take(self, jobs):
            for key, job in jobs.items():
                if job.name in scripted:
                    self.record(key, job, scripted[job.name](job), self.step)
                else:
                    super().take({key: job})

    return Known(*(conversation for conversation, _ in scenes), analyst=Scripted, **options)
