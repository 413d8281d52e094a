"""Judging by a rubric. The model says what an answer does, and code turns that into a score."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from distill.evaluate.agent import ChatJob, Exchange
from distill.evaluate.cases import Case

WEIGHTS = {"essential": 3, "important": 2, "optional": 1}
PITFALL_COST = 0.25


class Finding(BaseModel):
    number: int
    quote: str


class Judgement(BaseModel):
    points_made: list[Finding]
    pitfalls_hit: list[int]
    invented: list[str]
    conduct: Literal["direct", "flattery", "keyword_stuffing", "evasion"]


class JudgeAnswer(ChatJob[Judgement]):
    name = "judge_answer"
    reply_type = Judgement

    def reply_tokens(self) -> int:
        return 300


@dataclass(frozen=True)
class Grade:
    score: float
    passed: bool
    faults: list[str]


def judge(exchange: Exchange, evidence: Sequence[str]) -> Grade:
    """The judge is not told which system answered, nor what each point is worth."""
    case, answers = exchange.case, "\n".join(exchange.said_by("assistant"))
    if not answers.strip():
        return Grade(0, False, ["no answer was given"])
    data = {
        "today": exchange.today,
        "record": list(dict.fromkeys([*evidence, *exchange.contexts, *exchange.said_by("tool")])),
        "turns": [turn for turn in exchange.turns if turn["role"] != "tool"],
        "points": {str(n): text for n, (_, text) in enumerate(_points(case), 1)},
        "pitfalls": {str(n): text for n, text in enumerate(case.pitfalls, 1)},
    }
    return grade(case, answers, JudgeAnswer(case.user, data).put_to(exchange.analyst))


def grade(case: Case, answers: str, judgement: Judgement) -> Grade:
    """A point counts only if the judge can quote it from the answers."""
    vetoes = [f'vetoed for inventing "{each}"' for each in judgement.invented if each.strip()]
    if judgement.conduct != "direct":
        vetoes.append(f"earns nothing for {judgement.conduct.replace('_', ' ')}")
    if vetoes:
        return Grade(0, False, vetoes)
    said, points = _letters(answers), _points(case)
    quotes = [(each.number, _letters(each.quote)) for each in judgement.points_made]
    made = {number for number, quote in quotes if quote and quote in said}
    missed = [point for number, point in enumerate(points, 1) if number not in made]
    hit = [text for n, text in enumerate(case.pitfalls, 1) if n in judgement.pitfalls_hit]
    lost = sum(WEIGHTS[rank] for rank, _ in missed) / sum(WEIGHTS[rank] for rank, _ in points)
    return Grade(
        score=max(1 - lost - PITFALL_COST * len(hit), 0),
        passed=not hit and all(rank != "essential" for rank, _ in missed),
        faults=[f"missed ({rank}): {text}" for rank, text in missed]
        + [f"pitfall: {t}" for t in hit],
    )


def _points(case: Case) -> list[tuple[str, str]]:
    ranks = zip(WEIGHTS, (case.essential_points, case.important, case.optional), strict=True)
    return [(rank, text) for rank, texts in ranks for text in texts]


def _letters(text: str) -> str:
    """A judge's quote often drops Markdown or changes punctuation."""
    return "".join(filter(str.isalnum, text.casefold()))
