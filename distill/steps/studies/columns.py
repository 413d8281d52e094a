"""From cells as they were written to values: numbers, and categories with one spelling each."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from string import ascii_lowercase

from distill.analysts.jobs.read_case import unit_of
from distill.conditions import Value, plain
from distill.config.studies import OUTCOME, StudyField
from distill.steps.studies.cases import Cases, StudyError
from distill.steps.studies.identifying import identifies_people, is_identifier
from distill.text.amounts import CURRENCIES, Quantity, parse_digits, unit_in
from distill.text.english.blanks import BLANKS, NO_NUMBER, is_formula_error
from distill.wording import counted

MAX_CODES = 8
"""A column of so few numbers and words, such as 2, 4 and "more", is one of categories."""

_SIGNS = "".join(CURRENCIES) + "% "


def clean(raw: Cases, fields: Mapping[str, StudyField], notes: list[str]) -> Cases:
    """Give each column its type, and leave out those that would identify people."""
    cells = {name: Counter(column) for name, column in raw.columns.items()}
    mark = _decimal_mark(cells.values())
    cases = replace(raw, columns={}, numeric=set(), aliases={})
    for name, field in fields.items():
        errors = sum(cells[name].pop(cell) for cell in list(filter(is_formula_error, cells[name])))
        if errors:
            notes.append(f"{name!r} is unknown in {counted(errors, 'case')} with a formula's error")
        if identifies_people(name, field, cells[name], is_implied=name not in raw.study.columns):
            notes.append(f"{name!r} is left out: it holds names or identifiers")
            continue
        values: Mapping[Value, Value] | None = _numbers(raw, name, field, cells[name], mark, notes)
        if values is None:
            values = _categories(field, cells[name])
            cases.aliases[name] = declared_spellings(field)
        else:
            cases.numeric.add(name)
        lost = sum(n for cell, n in cells[name].items() if _is_said(cell) and cell not in values)
        if lost:
            notes.append(f"{name!r} is unknown in {lost} cases, whose value is not one it may have")
        cases.columns[name] = [values.get(cell) for cell in raw.columns[name]]
    return cases


def declared_spellings(field: StudyField) -> dict[str, str]:
    """The value that each declared spelling stands for."""
    values = {plain(each): each for each in (*field.aliases, *field.values)}
    others = {plain(a): values[plain(v)] for v, aliases in field.aliases.items() for a in aliases}
    return others | values


def _is_said(cell: Value) -> bool:
    return cell is not None and str(cell).casefold() not in NO_NUMBER


def _categories(field: StudyField, cells: Counter[Value]) -> dict[Value, Value]:
    """Each category is spelled as it is declared, or else as it is most often."""
    spellings, values = declared_spellings(field), {}
    for cell in sorted(cells.keys() - {None}, key=lambda cell: (-cells[cell], str(cell))):
        key, text = plain(cell), " ".join(str(cell).split())
        if key not in spellings and not (field.values or key in BLANKS or is_identifier(text)):
            spellings[key] = text
        if key in spellings:
            values[cell] = spellings[key]
    return dict(values.items())


def _numbers(
    raw: Cases, name: str, field: StudyField, cells: Counter[Value], mark: str, notes: list[str]
) -> dict[Value, Value] | None:
    """None for a column of categories."""
    is_category = field.type == "category" or field.values or field.question or name == OUTCOME
    if is_category and field.type != "number":
        return None
    said = [cell for cell in cells if _is_said(cell)]
    own_mark, unit = _marks(said), unit_of(name, field)
    mark = "." if field.question else own_mark[0] if len(own_mark) == 1 else mark
    amounts = {cell: amount for cell in said if (amount := _amount(str(cell), mark))}
    unit = unit or min((each.unit for each in amounts.values() if each.unit), default=None)
    numbers = {cell: n for cell, a in amounts.items() if (n := a.converted(unit)) is not None}
    words = {cell for cell in said if cell not in numbers}
    if field.type is None and 2 * sum(cells[c] for c in numbers) <= sum(cells[c] for c in said):
        return None
    if words and field.type is None and len(said) <= min(MAX_CODES, cells.total() / 5):
        notes.append(f"{name!r} mixes numbers and text, and is read as categories")
        return None
    if words:
        first = next(o for o, c in zip(raw.origins, raw.columns[name], strict=True) if c in words)
        raise StudyError(
            f"{name!r} mixes numbers and text, first in {'conversation' if first.user else 'row'} "
            f'{first.id}. Correct it, or give the field `type = "category"`'
        )
    if len(own_mark) == 2 and mark == "." and any("," in str(cell) for cell in said):
        notes.append(f"the commas in {name!r} are read as marks of thousands")
    return dict(numbers.items())


def _amount(cell: str, mark: str) -> Quantity | None:
    """A cell that is all one number, with any sign of money and any unit."""
    text = cell.casefold()
    figure = text.rstrip(ascii_lowercase)
    word, minus = text[len(figure) :], "-" if figure.startswith("-") else ""
    number = parse_digits(minus + figure.removeprefix(minus).strip(_SIGNS), mark)
    if number is None or (word and not unit_in(word)):
        return None
    return Quantity(number, unit_in(word) if word else None, 0, len(cell))


def _marks(cells: Collection[Value]) -> Sequence[str]:
    """The decimal marks with which most of these cells can be read."""
    commas = [cell for cell in cells if isinstance(cell, str) and "," in cell]
    if not commas:
        return "." if any("." in str(c) and not _amount(str(c), ",") for c in cells) else ".,"
    read = {mark: sum(bool(_amount(str(cell), mark)) for cell in cells) for mark in ".,"}
    return [mark for mark in read if read[mark] == max(read.values())]


def _decimal_mark(columns: Collection[Counter[Value]]) -> str:
    """For columns such as "1,250" and "1.250" that fit either: the mark that the others use."""
    return "," if any(_marks(cells) == [","] for cells in columns) else "."
