"""Keeps a spreadsheet from running a CSV cell as a formula, in a way that reading undoes."""

import re

FIRST_CHARACTERS = "'=+-@\t\r"

# Apostrophes that are already there count too, or a cell that begins '= would lose one on the way back.
_FORMULA = re.compile(r"'*(?!-[0-9]*[.,]?[0-9]+(?:[eE][+-]?[0-9]+)?\Z)[=+\-@\t\r]")


def protect(cell: str) -> str:
    return "'" + cell if _FORMULA.match(cell) else cell


def restore(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
