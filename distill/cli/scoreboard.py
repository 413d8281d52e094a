"""Showing an evaluation on the terminal."""

from collections.abc import Callable, Mapping, Sequence

from distill.cli.common import say, say_table
from distill.evaluate.figures import Figure, Figures, by_group, differences, summarise
from distill.evaluate.outcome import MEASURES, Outcome
from distill.evaluate.results import Comparison, Results, mean_tokens
from distill.evaluate.tuning import Tuning
from distill.pipeline.report import describe_cost

MAX_LISTED = 10


def show_results(results: Results) -> None:
    judged = f"answered and judged with {results.model}" if results.model else "no chat model"
    say(f"Cases: {len(results.outcomes)}; {results.budget} tokens a context; {judged}.")
    say("Percentages, with 95% confidence intervals.\n")
    _show_figures(by_group(results.outcomes), _interval)
    _show_cases("Failing", [each for each in results.outcomes if each.failed])
    if results.against and results.comparison:
        say(f"\nSnapshot {results.snapshot} against {results.against[0]}:")
        _show_comparison(results.comparison)
    if results.ablations:
        _show_ablations(results)
    if results.tuning:
        _show_tuning(results.tuning)
    if results.requests:
        say(f"\nRequests: {results.requests}. Cost: {describe_cost(results.cost)}.")


def _show_figures(rows: Mapping[str, Figures], cell: Callable[[Figure], str]) -> None:
    measures = [m for m in MEASURES if any(m in figures for figures in rows.values())]
    table = [
        [
            name,
            max(f.cases for f in row.values()),
            *((m in row and cell(row[m])) or "" for m in measures),
        ]
        for name, row in rows.items()
        if row
    ]
    say_table(["", "cases", *measures], table)


def _show_cases(title: str, outcomes: Sequence[Outcome]) -> None:
    if outcomes:
        say(f"\n{title}: {len(outcomes)}")
    for each in outcomes[:MAX_LISTED]:
        say(f"  {_one_line(each.case.id)} ({each.case.level}): {_one_line(each.case.question)}")
        for fault in each.faults:
            say(f"      {_one_line(fault)}")
    if len(outcomes) > MAX_LISTED:
        say(f"  And {len(outcomes) - MAX_LISTED} more, which --json lists.")


def _show_comparison(comparison: Comparison) -> None:
    _show_figures({"difference": differences(comparison.ours, comparison.theirs)}, _signed)
    _show_cases("Worse", comparison.worse)
    _show_cases("Better", comparison.better)
    if not comparison.worse and not comparison.better:
        say("No case changed.")


def _show_ablations(results: Results) -> None:
    full = summarise(results.outcomes)
    rows = [
        [
            "full",
            *(f"{figure.value:.1f}" for figure in full.values()),
            mean_tokens(results.outcomes),
        ]
    ]
    idle = []
    for name, outcomes in results.ablations.items():
        own, gaps = summarise(outcomes), differences(outcomes, results.outcomes)
        cells = [f"{own[m].value:.1f} {_marked(gaps[m])}" if m in gaps else "" for m in full]
        rows.append([name, *cells, mean_tokens(outcomes)])
        if name.startswith("no-") and not any(gap.high < 0 for gap in gaps.values()):
            idle.append(name.removeprefix("no-"))
    say("\nAblations, with the difference from the full system (*: its interval excludes 0):\n")
    say_table(["", *full, "tokens"], rows)
    if idle:
        say(f"Earn nothing that these cases can show: {', '.join(idle)}.")


def _show_tuning(tuning: Tuning) -> None:
    say(f"\nFitted on {len(tuning.fitted_on)} cases. On the other {len(tuning.held_out)}:\n")
    _show_figures({"as set": tuning.before, "fitted": tuning.after}, _interval)
    advice = "so use these" if tuning.gain.low > 0 else "too little to prefer these"
    say(f"\nThe mean gain is {_signed(tuning.gain)}, {advice}:\n\n[search]")
    for name, value in tuning.weights.items():
        say(f"{name} = {value:g}")


def _interval(figure: Figure) -> str:
    return f"{figure.value:.1f} ({figure.low:.0f}–{figure.high:.0f})"


def _signed(figure: Figure) -> str:
    return f"{figure.value:+.1f} ({figure.low:+.1f} to {figure.high:+.1f})"


def _marked(gap: Figure) -> str:
    return f"({gap.value:+.1f}{'*' * gap.excludes_zero})"


def _one_line(text: str) -> str:
    return " ".join(text.split())
