"""How tables and models say that there is no value, in lower case."""

BLANKS = frozenset(["", "n/a", "#n/a", "null", "nan"])
NO_NUMBER = BLANKS | {"na", "none", "unknown", "missing", "?", "-", "–", "—", "."}
"""In a column of categories, these may mean something."""
NO_ANSWER = frozenset(["", "unknown", "null", "n/a", "not stated", "not given", "not specified"])


def is_formula_error(cell: object) -> bool:
    """As "#DIV/0!" and "#NAME?" are, in whatever language a spreadsheet speaks."""
    return isinstance(cell, str) and cell.startswith("#") and cell.endswith(("!", "?"))
