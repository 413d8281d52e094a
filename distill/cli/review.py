"""The command with which a person, or a model in their place, labels a sample of a study."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from distill.cli.common import command, say, say_json, warn
from distill.errors import DistillError, UsageError
from distill.wording import counted, label, printable
from distill.workspace import Workspace

if TYPE_CHECKING:
    from distill.cli.sample import StoredSample
    from distill.steps.studies.labels.entries import Label

AT_ONE_SITTING = 60
MAX_SHOWN_CHARACTERS = 1000
KEYS = "Enter: right   1-9: change that field   c: case or no case   s: skip   q: stop"


@command()
@click.argument("study")
@click.option(
    "--next",
    "number",
    type=click.IntRange(min=1),
    metavar="N",
    help="Print the next N conversations to label, to be labelled elsewhere.",
)
@click.option(
    "--labels",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="FILE",
    help='Take in labels: JSON Lines of {"user", "id", "is_case", "values"}.',
)
@click.option(
    "--export", is_flag=True, help="Print the labels given so far, as --labels reads them."
)
@click.option("--by", default="a person", metavar="NAME", help="Who labels. It is published.")
def review(
    study: str,
    number: int | None,
    labels: Path | None,
    export: bool,
    by: str,
    workspace: Workspace,
    as_json: bool,
) -> None:
    """Label a random sample, which teaches the reader and measures how right it is.

    At a terminal it shows one conversation at a time with a proposed answer, and takes a key.
    Labels take effect with the next run.
    """
    from distill.cli.sample import StoredSample

    if sum(map(bool, (number, labels, export))) > 1:
        raise UsageError("Give only one of --next, --labels and --export.")
    sample = StoredSample(workspace, study)
    if number:
        _print_next(sample, number, as_json)
    elif labels:
        _take_in(sample, labels, by, as_json)
    elif export:
        _export(sample, as_json)
    elif as_json or not _is_at_terminal():
        raise UsageError("Reviewing needs a terminal. Without one, use --next N and --labels FILE.")
    else:
        _sit(sample, by)


def _is_at_terminal() -> bool:
    return sys.stdin.isatty()


def _print_next(sample: "StoredSample", number: int, as_json: bool) -> None:
    from distill.steps.studies.reading.records import lines_of

    found = [
        {"user": e.user, "id": e.id, "messages": [f"{m.role}: {m.text}" for m in lines_of(e)]}
        for e in sample.next(number)
    ]
    if as_json:
        say_json(found)
        return
    blank = {"is_case": None, "values": dict.fromkeys(sample.study.columns)}
    for each in found:
        say(json.dumps(each | blank, ensure_ascii=False))
    warn(f"Fill in `is_case` and `values`, then: distill review {sample.study.name} --labels FILE")


def _export(sample: "StoredSample", as_json: bool) -> None:
    found = [
        {"user": user, "id": id_, "is_case": each.is_case, "values": each.values, "by": each.by}
        for (user, id_), each in sample.labels.items()
    ]
    if as_json:
        say_json(found)
    for each in () if as_json else found:
        say(json.dumps(each, ensure_ascii=False))


def _take_in(sample: "StoredSample", file: Path, by: str, as_json: bool) -> None:
    from distill.decoding import decode
    from distill.steps.studies.labels.entries import parse_label

    labels, refused = {}, {}
    for number, line in enumerate(decode(file.read_bytes()).split("\n"), 1):
        try:
            if line.strip():
                key, given = parse_label(sample.study, json.loads(line), by)
                if key not in sample.keys:
                    raise UsageError(f"User {key[0]!r:.80} has no conversation {key[1]!r:.80}.")
                labels[key] = given
        except (ValueError, RecursionError):
            refused[number] = "It is not JSON."
        except UsageError as error:
            refused[number] = str(error)
    drawn = sample.keep(labels)
    for number, reason in refused.items():
        warn(f"{file}, line {number} is refused. {reason}")
    if as_json:
        lines = [{"line": number, "reason": reason} for number, reason in refused.items()]
        say_json({"labels": len(labels), "in_sample": drawn, "refused": lines})
    elif labels:
        _sum_up(sample, len(labels), drawn)
    if not labels:
        raise UsageError(f"{file} has no label that can be kept.")


def _sit(sample: "StoredSample", by: str) -> None:
    """Each label is kept as it is given, so that stopping in any way loses nothing."""
    conversations, kept = sample.next(AT_ONE_SITTING), 0
    if not conversations:
        raise DistillError(f"Every conversation is labelled for {sample.study.name!r}.")
    for place, conversation in enumerate(conversations, 1):
        say(f"\n── {place} of {len(conversations)}: {conversation.id} " + "─" * 30)
        for message in conversation.dialogue:
            say(f"{message.speaker}: {message.content[:MAX_SHOWN_CHARACTERS]}")
        key, given = _ask(sample, sample.propose(conversation)._replace(by=by))
        if key == "q":
            break
        if key != "s":
            kept += sample.keep({(conversation.user, conversation.id): given}, is_shown=True)
    _sum_up(sample, kept, kept)


def _ask(sample: "StoredSample", proposed: "Label") -> tuple[str, "Label"]:
    """The key that ended it, and the label as it then stood."""
    study, names = sample.study, sample.asked
    while True:
        say(f"\n{study.about or study.name}: {'yes' if proposed.is_case else 'no'}")
        for place, name in enumerate(names if proposed.is_case else (), 1):
            value = proposed.values.get(name) or "unknown"
            say(f"  {place}. {study.columns[name].question}  {value}")
        say(KEYS)
        key = click.getchar().casefold()
        if key in ("\r", "\n", "s", "q", ""):
            return key or "q", proposed
        if key == "c" and study.about:
            proposed = proposed._replace(is_case=not proposed.is_case)
        elif key.isdecimal() and 0 < int(key) <= len(names):
            values = {**proposed.values, **_ask_value(sample, names[int(key) - 1])}
            proposed = proposed._replace(is_case=True, values=values)


def _ask_value(sample: "StoredSample", name: str) -> dict[str, str | None]:
    from distill.steps.studies.reading.corrections import checked_values

    choices: Sequence[str] = sample.study.columns[name].values
    if 0 < len(choices) < 10:
        say("  ".join(f"{n}: {each}" for n, each in enumerate(["unknown", *choices])))
        keys, key = {str(n): each for n, each in enumerate([None, *choices])}, click.getchar()
        return {name: keys[key]} if key in keys else {}
    typed = click.prompt(f"{printable(label(name))} (nothing: unknown)", "", show_default=False)
    try:
        return checked_values(sample.study, {name: typed})
    except UsageError as error:
        warn(str(error))
        return {}


def _sum_up(sample: "StoredSample", kept: int, drawn: int) -> None:
    from distill.steps.studies.reading.readers import MIN_CASES_TO_TEACH

    cases = sum(each.is_case for each in sample.labels.values())
    say(f"Kept {counted(kept, 'label')}. In all, {counted(cases, 'case')} labelled.")
    if drawn < kept:
        say(f"{kept - drawn} of them were not drawn by --next: they teach, and measure nothing.")
    if cases < MIN_CASES_TO_TEACH:
        say(f"From {MIN_CASES_TO_TEACH} cases on they teach a reader, and narrow the intervals.")
    say("They take effect with the next `distill run`.")
