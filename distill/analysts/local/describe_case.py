"""What a conversation shows to be worth counting: what the agent asks for, and what is measured."""

from collections.abc import Iterator, Sequence

from distill.analysts.jobs.describe_case import (
    VERDICTS,
    Decision,
    DescribeCase,
    Description,
    Detail,
)
from distill.analysts.jobs.read_case import Line, Question
from distill.analysts.local.read_case.acts import REFUSED
from distill.analysts.local.read_case.excerpt import in_context, in_sentences
from distill.analysts.local.read_case.verdicts import read_outcome, verdicts_in
from distill.text.amounts import find_quantities
from distill.text.english.questions import kind_asked, thing_counted

REQUEST, REQUEST_GRANTED = "A user makes a request", "Was the request granted?"


def answer(job: DescribeCase) -> Description:
    lines = in_sentences(job.lines)
    # A group gets an outcome only if somebody was refused, so grants need not be read here.
    question, decision = Question("outcome", REQUEST_GRANTED, VERDICTS), None
    if any(verdict.act == REFUSED for verdict, _ in verdicts_in(lines, REQUEST)):
        outcome = read_outcome(question, lines, REQUEST)
        if outcome and outcome.value == "refused" and outcome.sure:
            decision = Decision(question=REQUEST_GRANTED, value="refused")
    return Description(name=None, about=None, details=list(_details(lines)), decision=decision)


def _details(lines: Sequence[Line]) -> Iterator[Detail]:
    """Each question is put anew from one common noun, since it will be published."""
    for place, line in enumerate(lines):
        if line.role != "user":
            continue
        for asked in in_context(lines, place)[:-1]:
            if kind := kind_asked(asked.text):
                question = f"What is the {kind}?"
                yield Detail(
                    name=kind, question=question, is_number=False, value=line.text, asked=True
                )
            elif things := thing_counted(asked.text):
                question = f"How many {things}?"
                yield Detail(
                    name=things, question=question, is_number=True, value=line.text, asked=True
                )
        for each in find_quantities(line.text):
            if each.unit:
                words = line.text[each.start : each.end]
                yield Detail(
                    name=each.unit, question=f"How many {each.unit}?", is_number=True, value=words
                )
