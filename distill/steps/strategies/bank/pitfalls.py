"""Warnings: a tool error that recurs, what led to it, and what got past it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from distill.steps.strategies.bank.strategy import (
    Experience,
    Sighting,
    Strategy,
    common,
    listed,
    sentence,
)
from distill.steps.strategies.runs import Mistake, Run
from distill.text.tool_use.error_templates import error_words, without_placeholders
from distill.text.tool_use.errors import rejects_reference
from distill.text.tool_use.tool_names import in_words, role_of

MOST = 0.6
SOME = 0.3
MAX_TOOLS = 8
MAX_WARNINGS = 3
MIN_FIXED_WORDS = 3
MIN_CLEAN_RUNS = 3


class Case(NamedTuple):
    run: Run
    mistake: Mistake


def find_pitfalls(experience: Experience) -> list[Strategy]:
    groups = _merge_variants(_group_by_words(experience), experience)
    return [
        _pitfall(words, cases, experience)
        for words, cases in sorted(groups.items())
        if experience.is_enough([case.run for case in cases])
    ]


def with_warnings(procedure: Strategy, pitfalls: Sequence[Strategy]) -> Strategy:
    """An agent is given one strategy, so a tool's procedure also names its commonest errors."""
    own = [each for each in pitfalls if set(each.tools) & set(procedure.details["for"])]
    own.sort(key=lambda each: -len(each.users))
    errors = list(dict.fromkeys(each.details["error"] for each in own))[:MAX_WARNINGS]
    if not errors:
        return procedure
    return replace(
        procedure,
        advice=f"{procedure.advice} Beware of " + "; ".join(f'"{e}"' for e in errors) + ".",
        details=procedure.details | {"errors": errors},
    )


def _group_by_words(experience: Experience) -> dict[tuple[str, ...], list[Case]]:
    by_tool = defaultdict(list)
    for run in experience.runs:
        for mistake in run.mistakes:
            by_tool[error_words(mistake.error), mistake.tool].append(Case(run, mistake))
    groups: dict[tuple[str, ...], list[Case]] = defaultdict(list)
    for (words, tool), cases in by_tool.items():
        # "Not found" or "HTTP 500" means something else for each tool that has it often.
        apart = len(words) < MIN_FIXED_WORDS and experience.is_enough([c.run for c in cases])
        groups[(*words, tool) if apart else words] += cases
    return groups


def _merge_variants(
    groups: dict[tuple[str, ...], list[Case]], experience: Experience
) -> dict[tuple[str, ...], list[Case]]:
    """Join a tool's rare errors that differ in one word, such as a product that masking missed."""
    blanked = defaultdict(list)
    for words, cases in groups.items():
        if len(words) > MIN_FIXED_WORDS and not experience.is_enough([c.run for c in cases]):
            for n in range(len(words)):
                blanked[cases[0].mistake.tool, words[:n], words[n + 1 :]].append(words)
    merged = dict(groups)
    for (_, head, tail), variants in sorted(blanked.items(), key=lambda e: (-len(e[1]), e[0])):
        variants = [words for words in variants if words in merged]
        if len(variants) >= 3:
            merged.setdefault(head + tail, []).extend(
                Case(case.run, _blank(case.mistake, words[len(head)]))
                for words in variants
                for case in merged.pop(words)
            )
    return merged


def _blank(mistake: Mistake, word: str) -> Mistake:
    parts = ["<value>" if word in error_words(part) else part for part in mistake.error.split()]
    return mistake.model_copy(update={"error": " ".join(parts)})


def _pitfall(words: tuple[str, ...], cases: list[Case], experience: Experience) -> Strategy:
    mistakes = [case.mistake for case in cases]
    error = common([[each.error] for each in mistakes], 0)[0]
    tools = common([[each.tool] for each in mistakes], 0, MAX_TOOLS)
    recovered = [each for each in mistakes if each.recovered]
    unchanged = sum(not each.changed for each in recovered)
    is_passing = unchanged > MOST * len(recovered) and not common(
        [m.between for m in recovered], MOST
    )
    advice = [*([] if is_passing else _precautions(mistakes, experience)), _way_past(cases)]
    if not unchanged and sum(each.repeated for each in mistakes) >= SOME * len(mistakes):
        advice.append("repeating the same call only fails again")
    text = " ".join(map(sentence, advice))
    return Strategy(
        basis="error",
        anchor=words,
        polarity="avoid",
        title=f'Avoid the error "{error}"',
        when=f"calling {listed(tools)}",
        advice=text[0].lower() + text[1:],
        tools=tools,
        support=[Sighting(case.run, case.mistake.message) for case in cases],
        counted=list({id(case.run): case.run for case in cases}.values()),
        keys=[without_placeholders(f"Error: {error}"), in_words(tools[0])],
        details={"error": error, "recovered": sum(each.was_passed for each in mistakes)},
    )


def _precautions(mistakes: Sequence[Mistake], experience: Experience) -> list[str]:
    """What led to the error, put as what to do about it."""
    tool = common([[each.tool] for each in mistakes], 0)[0]
    calls = [call for run in experience.by_tool[tool] for call in run.calls_to(tool)]
    helped = common([each.between for each in mistakes if each.recovered], MOST)
    if invented := common([_bad_guesses(each) for each in mistakes], MOST, 1):
        sources = _usual([call.sources.get(invented[0]) for call in calls], helped)
        whence = f"that {listed(sources)} has shown" if sources else "that you were given"
        return [f"it came from a guessed `{invented[0]}`, so use only one {whence}"]
    if bearing := [each.overlooked for each in mistakes if each.overlooked]:
        field = common([[field for _, field in each] for each in bearing], 0)[0]
        lookups = _usual([[tool for tool, name in each if name == field] for each in bearing], ())
        if lookups and len(bearing) >= SOME * len(mistakes):
            return [f"first check `{field}` in the result of {listed(lookups)}"]
    if skipped := _skipped(tool, mistakes, helped, experience):
        return [f"it came when `{skipped}` had been skipped, so call that first"]
    for name in common([each.suspects for each in mistakes], MOST):
        lookups = _usual([call.inspected.get(name) for call in calls], helped)
        if lookups := lookups or _usual([call.sources.get(name) for call in calls], helped):
            check = f"against the result of {listed(lookups)}"
            if kind := "".join(common([[m.suspects.get(name, "")] for m in mistakes], MOST, 1)):
                return [f"it came with a {kind} as `{name}`, so first check that choice {check}"]
            return [f"first check `{name}` {check}"]
    return []


def _bad_guesses(mistake: Mistake) -> list[str]:
    """A value may be new and still right, so the error itself has to reject it."""
    if not rejects_reference(mistake.error):
        return []
    return [name for name in mistake.invented if name in (mistake.suspects or mistake.invented)]


def _usual(groups: Sequence[list[str] | None], preferred: Sequence[str]) -> list[str]:
    """The one or two look-ups that these groups most often name."""
    lookups = [[tool for tool in group if role_of(tool) == "lookup"] for group in groups if group]
    usual = common(lookups, SOME, 2)
    return [tool for tool in usual if tool in preferred] or usual


def _skipped(
    tool: str, mistakes: Sequence[Mistake], helped: Sequence[str], experience: Experience
) -> str | None:
    """A tool that most clean runs called before this one, and most erring runs had not.

    Where runs got past the error, calling it must be how they did. Else it must be a look-up.
    """
    clean = [run for run in experience.by_tool[tool] if all(m.tool != tool for m in run.mistakes)]
    usual = common([run.tools[: run.tools.index(tool)] for run in clean], MOST, MAX_TOOLS)
    called = common([each.before for each in mistakes], SOME, 100)
    if not any(each.was_passed for each in mistakes):
        helped = [each for each in usual if role_of(each) == "lookup"]
    skipped = (each for each in usual if each not in called and each in helped)
    return next(skipped, None) if len(clean) >= MIN_CLEAN_RUNS else None


def _way_past(cases: Sequence[Case]) -> str:
    recovered = [case.mistake for case in cases if case.mistake.recovered]
    others = [[c.mistake.instead] for c in cases if c.mistake.instead and not c.run.failed]
    if len(others) > len(recovered):
        usual = common(others, SOME) or common(others, 0)
        return f"runs got past it by using {listed(usual)} instead"
    if not recovered:
        return "no retry went through, so tell the user what stands in the way"
    steps = [f"calling `{tool}`" for tool in common([each.between for each in recovered], MOST, 2)]
    if sum(each.asked for each in recovered) >= MOST * len(recovered):
        steps.append("going back to the user")
    changed = common([each.changed for each in recovered], SOME)
    if shapes := common([each.reshaped.items() for each in recovered], MOST, 1):
        steps.append("writing `{}` in the form {}".format(*shapes[0]))
    elif removed := common([each.removed for each in recovered], MOST):
        steps.append(f"leaving out {listed(removed, 'and')}")
    elif added := common([each.added for each in recovered], MOST):
        steps.append(f"adding {listed(added, 'and')}")
    elif changed:
        steps.append(f"retrying with a different {listed(changed)}")
    elif not any(each.changed for each in recovered) or steps:
        steps.append("trying the same call again")
    else:
        steps.append("retrying with other arguments")
    return "runs got past it by " + " and ".join(filter(None, [", ".join(steps[:-1]), steps[-1]]))
