"""Barcodes and prices as numbers, from cells in the forms that shops and spreadsheets write."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simcluster.arrays import Array, owners
from simcluster.tables import arrow

# A number's decoration: a label or a quote before it, ".0" after it, and the hyphens and spaces of print.
_DECORATION = r"""(?i)^[\s'"=]*(?:(?:ean|upc|gtin|isbn)(?:-?1[0234]\b)?:?)?|\.0+$|[\s"-]"""
_BETWEEN_BARCODES = r"[,;|/\n]"
_IN_THOUSANDS = (
    r"^\d{1,3}(?:[.,'\x{a0}\x{202f}]\d{3}){2,4}(?:[.,]00?)?$"  # as a spreadsheet may show a number
)
_LEAST_BARCODE = 100_000  # smaller numbers are counters, even if their last digit happens to fit
_BOOKS = 978 * 10**10
_PRICE = (
    r"(?P<whole>[1-9]\d{0,2}(?:[.,'\s\x{a0}\x{202f}]\d{3})+\b|\d{1,12})"
    r"(?:[., ](?P<fraction>\d+))?(?:[eE]\+?(?P<sign>-?)0?(?P<power>\d)\b)?"
)


def barcodes_of(cells: pa.Array) -> tuple[Array, Array, Array]:
    """Each number in the cells: its cell, its value as a GTIN, and whether its check digit fits.

    As numbers, the UPC, EAN and GTIN-14 of a product are equal, with or without their leading zeros.
    """
    owner = np.arange(len(cells), dtype=np.int32)
    if not arrow.to_mask(pc.or_(pc.ascii_is_decimal(cells), arrow.to_arrow(arrow.is_blank(cells)))).all():
        spaced = pc.replace_substring_regex(_without_thousands(cells), r"(\d{8})\s+(\d{8})", r"\1,\2")
        parts = pc.split_pattern_regex(spaced, _BETWEEN_BARCODES)
        owner = owners(np.from_dlpack(parts.offsets))
        cells = pc.replace_substring_regex(parts.values, _DECORATION, "")
    ends_in_ten = arrow.to_mask(pc.ends_with(cells, "x", ignore_case=True))
    cells = arrow.rewritten(cells, ends_in_ten, lambda cell: cell[:-1] + "0")
    lengths = np.diff(arrow.to_strings(cells).offsets)
    numeric = arrow.to_mask(pc.ascii_is_decimal(cells)) & (lengths <= 14) & (~ends_in_ten | (lengths <= 10))
    if not numeric.any():
        return owner[:0], np.zeros(0, np.int64), np.zeros(0, bool)
    numbers: Array = np.from_dlpack(cells.filter(arrow.to_arrow(numeric)).cast(pa.int64()))
    gtins, checked = _as_gtins(numbers, lengths[numeric], ends_in_ten[numeric])
    real = (numbers >= _LEAST_BARCODE) & ~_is_placeholder(numbers)
    return owner[numeric][real], gtins[real], checked[real]


def _without_thousands(cells: pa.Array) -> pa.Array:
    grouped = pc.match_substring_regex(cells, _IN_THOUSANDS)
    if not arrow.to_mask(grouped).any():
        return cells
    return pc.if_else(grouped, pc.replace_substring_regex(cells, r"[.,]00?$|\D", ""), cells)


def _as_gtins(numbers: Array, lengths: Array, ends_in_ten: Array) -> tuple[Array, Array]:
    gtins, checked = numbers.copy(), (_with_check_digit(numbers // 10) == numbers) & ~ends_in_ten
    # Ten digits are an ISBN, or a UPC without two zeros. A few pass both checks; the column then decides.
    short = ((lengths >= 8) & (lengths <= 10)).nonzero()[0]
    sums = sum((place + 1) * (numbers[short] // 10**place % 10) for place in range(10))
    is_isbn = (sums + 10 * ends_in_ten[short]) % 11 == 0
    is_book_column = is_isbn.sum() >= max(checked[short].sum(), 0.5 * len(short))
    books = short[is_isbn & is_book_column & ((lengths[short] > 8) | ~checked[short])]
    gtins[books], checked[books] = _with_check_digit((_BOOKS + numbers[books] // 10 * 10) // 10), True

    small = ((numbers < 2 * 10**7) & (lengths <= 8) & (gtins == numbers)).nonzero()[0]
    expanded = _with_check_digit(_expand_upc_e(numbers[small] // 10))
    fits = (expanded % 10 == numbers[small] % 10) & ((numbers[small] < 10**7) | ~checked[small])
    gtins[small[fits]], checked[small[fits]] = expanded[fits], True
    return gtins, checked


def _with_check_digit(bodies: Array) -> Array:
    total, rest = np.zeros_like(bodies), bodies
    for place in range(13):
        rest, digit = np.divmod(rest, 10)
        total += digit * (1 if place % 2 else 3)
    return bodies * 10 + -total % 10


def _expand_upc_e(bodies: Array) -> Array:
    """The UPC-A of a short UPC, without check digits. The last digit says where zeros were left out."""
    digits, last = np.divmod(bodies, 10)
    return np.select(
        [last <= 2, last == 3, last == 4],
        [
            (digits // 1000 * 10 + last) * 10**7 + digits % 1000,
            digits // 100 * 10**7 + digits % 100,
            digits // 10 * 10**6 + digits % 10,
        ],
        digits * 10**5 + last,
    )


def _is_placeholder(numbers: Array) -> Array:
    """Numbers that people type to fill a required field: one digit over and over, or counting up."""
    runs = [str(digit) * 14 for digit in range(1, 10)] + ["1234567890123", "1234567891234", "9876543210987"]
    runs += ["1" + "0" * 13]
    return np.isin(numbers // 10, [int(run[:length]) for run in runs for length in range(5, 14)])


def prices_of(cells: pa.Array) -> Array:
    """The first amount in each cell, or NaN. A price of 0 stands for an unknown one."""
    prices = np.full(len(cells), np.nan)
    plain = arrow.to_mask(pc.match_substring_regex(cells, r"^\d{1,12}(?:\.\d\d?)?$"))
    if plain.any():
        prices[plain] = np.from_dlpack(cells.filter(arrow.to_arrow(plain)).cast(pa.float64()))
    written = ~plain & arrow.to_mask(pc.match_substring_regex(cells, r"\d"))
    if written.any():
        parts = pc.extract_regex(cells.filter(arrow.to_arrow(written)), _PRICE)
        whole, fraction, sign, power = parts.flatten()
        number = arrow.joined([pc.replace_substring_regex(whole, r"\D", ""), fraction], ".")
        # The added zeros fill a fraction or a power that is missing.
        number = arrow.joined([number, arrow.joined([sign, power], "0")], "0e")
        prices[written] = np.from_dlpack(number.cast(pa.float64()))
    return np.where((prices > 0) & np.isfinite(prices), prices, np.nan)
