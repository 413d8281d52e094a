"""Warnings: a tool error that recurs, what led to it, and what got past it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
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
from distill.text.tool_use.borrowed import words_of_enough_users
from distill.text.tool_use.echoes import words_in
from distill.text.tool_use.error_templates import error_words, with_only, without_placeholders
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
        and any(case.mistake.tool in experience.names for case in cases)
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
    error = _wording(cases, experience)
    met_by = {(case.run.user, case.mistake.tool) for case in cases}
    tools = common([{tool} & experience.names for _, tool in met_by], 0, MAX_TOOLS)
    recovered = [case for case in cases if case.mistake.recovered]
    unchanged = _holds(recovered, lambda m: not m.changed, MOST, experience)
    is_passing = unchanged and not _named(recovered, lambda m: m.between, MOST, experience)
    advice = [] if is_passing else _precautions(tools[0], cases, experience)
    advice.append(_way_past(cases, experience))
    never_passes = all(case.mistake.changed for case in recovered)
    if never_passes and _holds(cases, lambda m: m.repeated, SOME, experience):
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
        details={"error": error, "recovered": sum(case.mistake.was_passed for case in cases)},
    )


def _wording(cases: Sequence[Case], experience: Experience) -> str:
    """The error as most users met it, less each word that too few met without having typed it."""
    seen = ((run.user, set(words_in(m.error)) - set(m.typed)) for run, m in cases)
    words = words_of_enough_users(seen, experience.min_users)
    met_by = {(run.user, mistake.error) for run, mistake in cases}
    return with_only(common([[error] for _, error in met_by], 0)[0], words)


def _named(
    cases: Sequence[Case],
    names: Callable[[Mistake], Iterable[str]],
    share: float,
    experience: Experience,
    most: int = 3,
) -> list[str]:
    return experience.agreed_names([(run, names(mistake)) for run, mistake in cases], share, most)


def _holds(
    cases: Sequence[Case], test: Callable[[Mistake], object], share: float, experience: Experience
) -> bool:
    return bool(experience.agreed([(run, [True] if test(m) else []) for run, m in cases], share))


def _precautions(tool: str, cases: Sequence[Case], experience: Experience) -> list[str]:
    """What led to the error, put as what to do about it."""
    calls = [(run, call) for run in experience.by_tool[tool] for call in run.calls_to(tool)]
    recovered = [case for case in cases if case.mistake.recovered]
    helped = _named(recovered, lambda m: m.between, MOST, experience)

    def usual(groups: Iterable[tuple[Run, list[str] | None]], liked: Sequence[str]) -> list[str]:
        """The one or two look-ups that these groups most often name."""
        votes = [(r, [t for t in group if role_of(t) == "lookup"]) for r, group in groups if group]
        found = experience.agreed_names(votes, SOME, 2)
        return [each for each in found if each in liked] or found

    if invented := _named(cases, _bad_guesses, MOST, experience, 1):
        sources = usual(((run, call.sources.get(invented[0])) for run, call in calls), helped)
        whence = f"that {listed(sources)} has shown" if sources else "that you were given"
        return [f"it came from a guessed `{invented[0]}`, so use only one {whence}"]
    for field in _named(cases, lambda m: [name for _, name in m.overlooked], 0, experience, 1):
        lookups = usual(((run, [t for t, f in m.overlooked if f == field]) for run, m in cases), ())
        if lookups and _holds(cases, lambda m: m.overlooked, SOME, experience):
            return [f"first check `{field}` in the result of {listed(lookups)}"]
    if skipped := _skipped(tool, cases, helped, experience):
        return [f"it came when `{skipped}` had been skipped, so call that first"]
    for name in _named(cases, lambda m: m.suspects, MOST, experience):
        lookups = usual(((run, call.inspected.get(name)) for run, call in calls), helped)
        if lookups := lookups or usual(((run, c.sources.get(name)) for run, c in calls), helped):
            check = f"against the result of {listed(lookups)}"
            kinds = [(run, [mistake.suspects.get(name, "")]) for run, mistake in cases]
            if (kind := "".join(experience.agreed(kinds, MOST, 1))) and experience.may_say(kind):
                return [f"it came with a {kind} as `{name}`, so first check that choice {check}"]
            return [f"first check `{name}` {check}"]
    return []


def _bad_guesses(mistake: Mistake) -> list[str]:
    """A value may be new and still right, so the error itself has to reject it."""
    if not rejects_reference(mistake.error):
        return []
    return [name for name in mistake.invented if name in (mistake.suspects or mistake.invented)]


def _skipped(
    tool: str, cases: Sequence[Case], helped: Sequence[str], experience: Experience
) -> str | None:
    """A tool that most clean runs called before this one, and most erring runs had not.

    Where runs got past the error, calling it must be how they did. Else it must be a look-up.
    """
    clean = [run for run in experience.by_tool[tool] if all(m.tool != tool for m in run.mistakes)]
    before = [(run, run.tools[: run.tools.index(tool)]) for run in clean]
    usual = experience.agreed_names(before, MOST, MAX_TOOLS)
    called = common([case.mistake.before for case in cases], SOME, 100)
    if not any(case.mistake.was_passed for case in cases):
        helped = [each for each in usual if role_of(each) == "lookup"]
    skipped = (each for each in usual if each not in called and each in helped)
    return next(skipped, None) if len(clean) >= MIN_CLEAN_RUNS else None


def _way_past(cases: Sequence[Case], experience: Experience) -> str:
    recovered = [case for case in cases if case.mistake.recovered]
    others = [(run, [m.instead]) for run, m in cases if m.instead and not run.failed]
    users = len({case.run.user for case in recovered})
    usual = experience.agreed_names(others, SOME) or experience.agreed_names(others, 0)
    if usual and len({run.user for run, _ in others}) > users:
        return f"runs got past it by using {listed(usual)} instead"
    if users < experience.min_agreeing:
        retries = "a retry seldom" if recovered else "no retry"
        return f"{retries} went through, so tell the user what stands in the way"
    steps = _steps_past(recovered, experience)
    return "runs got past it by " + " and ".join(filter(None, [", ".join(steps[:-1]), steps[-1]]))


def _steps_past(recovered: Sequence[Case], experience: Experience) -> list[str]:
    between = _named(recovered, lambda m: m.between, MOST, experience, 2)
    steps = [f"calling `{tool}`" for tool in between]
    if _holds(recovered, lambda m: m.asked, MOST, experience):
        steps.append("going back to the user")
    shapes = experience.agreed([(run, m.reshaped.items()) for run, m in recovered], MOST, 1)
    if shapes and shapes[0][0] in experience.names:
        return [*steps, "writing `{}` in the form {}".format(*shapes[0])]
    if removed := _named(recovered, lambda m: m.removed, MOST, experience):
        return [*steps, f"leaving out {listed(removed, 'and')}"]
    if added := _named(recovered, lambda m: m.added, MOST, experience):
        return [*steps, f"adding {listed(added, 'and')}"]
    if changed := _named(recovered, lambda m: m.changed, SOME, experience):
        return [*steps, f"retrying with a different {listed(changed)}"]
    if _holds(recovered, lambda m: m.changed, SOME, experience):
        return [*steps, "retrying with other arguments"]
    return [*steps, "trying the same call again"]
