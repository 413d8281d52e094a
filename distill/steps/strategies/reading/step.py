"""One user's conversations, read as agent runs: digested, judged and reviewed."""

from collections import defaultdict

from distill.analysts.jobs.judge_run import JudgeRun
from distill.analysts.jobs.review_runs import ReviewRuns
from distill.conversation import Conversation
from distill.steps.step import History, StepResult, Tools
from distill.steps.strategies.grouping import with_tasks
from distill.steps.strategies.reading.backing import words_behind
from distill.steps.strategies.reading.digest import digest, memories_given, task_of
from distill.steps.strategies.reading.exchanges import exchanges_of
from distill.steps.strategies.reading.outcomes import recorded_verdict
from distill.steps.strategies.reading.review import Attempt, checked_lessons, worth_reviewing
from distill.text.names import personal_names


def distil_runs(history: History, tools: Tools) -> StepResult:
    result, settings = StepResult(), tools.settings.strategies
    attempts = []
    for conversation in history.conversations:
        if _is_run(conversation, tools):
            exchanges = exchanges_of(conversation)
            names = personal_names(conversation) if exchanges else set()
            run = digest(conversation, exchanges, names, settings)
            attempts.append(Attempt(run, conversation, exchanges, names))
            result.dropped.update("call_without_result" for e in exchanges if e.reply is None)
            if conversation.outcome and run.judged_by == "nobody":
                result.dropped["outcome_not_understood"] += 1
    if attempts and settings.judge:
        _judge(attempts, history.user, tools)
    if attempts and tools.settings.chat:
        _review(attempts, history.user, tools, result)
    for each in attempts:
        each.run.words = words_behind(each.run, each.exchanges)
    result.records = [each.run.model_dump(mode="json", exclude_defaults=True) for each in attempts]
    return result


def _is_run(conversation: Conversation, tools: Tools) -> bool:
    """One without tools counts only as an attempt at a named task, or as feedback on a memory."""
    if any(message.tool_calls or message.role == "tool" for message in conversation.messages):
        return True
    settings = tools.settings.strategies
    is_linked = task_of(conversation, settings) or memories_given(conversation)
    return bool(is_linked and recorded_verdict(conversation, settings))


def _judge(attempts: list[Attempt], user: str, tools: Tools) -> None:
    unjudged = [each for each in attempts if each.exchanges and each.run.outcome == "unknown"]
    replies = tools.analyst.ask([JudgeRun(user, each.conversation) for each in unjudged])
    for attempt, reply in zip(unjudged, replies, strict=True):
        if reply and reply.outcome != "unknown":
            attempt.run.outcome, attempt.run.judged_by = reply.outcome, "analyst"


def _review(attempts: list[Attempt], user: str, tools: Tools, result: StepResult) -> None:
    tasks = defaultdict(list)
    for run, attempt in zip(
        with_tasks([a.run for a in attempts], tools.embed), attempts, strict=True
    ):
        tasks[run.task or run.conversation].append(attempt)
    groups = [chosen for each in tasks.values() if (chosen := worth_reviewing(each))]
    jobs = [ReviewRuns(user, tuple((a.run.outcome, a.conversation) for a in g)) for g in groups]
    for chosen, review in zip(groups, tools.analyst.ask(jobs), strict=True):
        for run, lesson in checked_lessons(chosen, review, result.dropped) if review else ():
            run.lessons.append(lesson)
