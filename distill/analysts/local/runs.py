"""Agent runs, on which the local analyst abstains."""

from distill.analysts.jobs.judge_run import Judgement, JudgeRun
from distill.analysts.jobs.review_runs import Review, ReviewRuns


def judge(job: JudgeRun) -> Judgement:
    """No small model beats judging by length (benchmarks/strategies.py)."""
    return Judgement(reason="The local analyst cannot tell.", chance=50)


def review(job: ReviewRuns) -> Review:
    """Small models cannot write lessons. Without a key, code words the patterns it finds."""
    return Review(lessons=[])
