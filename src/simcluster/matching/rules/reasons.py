"""Why two titles are or are not the same, in a few words."""

from collections.abc import Callable
from typing import NamedTuple

from simcluster.arrays import Array
from simcluster.matching.align.alignment import align
from simcluster.matching.align.likeness import CUT_SHORT, ENDING, EQUAL, LACKED, RESPELT, TYPO
from simcluster.matching.features.differences import find_rules
from simcluster.matching.features.table import Overall
from simcluster.matching.rules.table import RULES
from simcluster.text.reading import Reading
from simcluster.text.tokens import BREAK
from simcluster.text.vocabulary import (
    COLOUR,
    CONTINUES_CODE,
    DENIED,
    FILLER,
    GARMENT_SIZE,
    NUMBER,
    QUANTITY,
    SILENT,
    singular,
    small_words,
    stop_list,
)

_MOST_NAMED = 4
_SHORTEST_CODE = 4


class _Token(NamedTuple):
    text: str
    weight: float
    role: int
    flags: int
    gap: int
    mark: int
    partner: int


class _Title(list[_Token]):
    def lacked(self, *roles: int) -> list[str]:
        """What the other title lacks, of these roles if any are given."""
        return [
            self.name(at)
            for at, token in enumerate(self)
            if token.mark == LACKED and (not roles or token.role in roles)
        ]

    def altered(self) -> list[str]:
        """The words of which the other title has only a look-alike."""
        return [token.text for token in self if token.mark == CUT_SHORT]

    def name(self, at: int) -> str:
        """A token with the silent ones that belong to it: its unit, or its negation."""
        token, following = self[at], self[at + 1 : at + 5]
        if token.flags & DENIED and at > 0 and self[at - 1].role == SILENT:
            return f"{self[at - 1].text} {token.text}"
        if token.flags & DENIED and following and following[0].role == SILENT:
            return f"{token.text} {following[0].text}"
        before = [other.text for other in self[max(at - 2, 0) : at] if other.role == SILENT]
        counted = token.role == QUANTITY and len(before) == 2 and before[1] in small_words("of")  # "set of 4"
        parts = [*before * counted, token.text]
        for other in following if token.role == QUANTITY else ():
            if other.role != SILENT or other.gap == BREAK or other.text in stop_list():
                break
            parts.append(other.text)
        return " ".join(parts)

    def codes(self) -> list[str]:
        """The title's model codes."""
        runs: list[list[_Token]] = []
        for token in self:
            if runs and token.flags & CONTINUES_CODE:
                runs[-1].append(token)
            else:
                runs.append([token])
        return [
            "".join(token.text for token in run) for run in runs if any(token.role == NUMBER for token in run)
        ]

    def letters(self) -> str:
        return "".join(token.text for token in self)


def explain(reading: Reading, lefts: Array, rights: Array, features: Array, as_offers: Array) -> list[str]:
    """A reason for each pair of titles. A pair that counts as one only `as_offers` gets what the two
    share, and a small difference too. Any other gets how they differ.
    """
    alignment = align(reading, reading, lefts, rights)
    offsets, marks, partners = (
        alignment.offsets.tolist(),
        alignment.marks.tolist(),
        alignment.partners.tolist(),
    )
    fired = find_rules(reading, alignment).tolist()
    tokens = reading.tokens[["start", "length", "weight", "role", "flags", "gap"]]

    def title(number: int, side: int) -> _Title:
        start, stop, first = offsets[side], offsets[side + 1], reading.offsets[number]
        own = zip(
            tokens[first : first + stop - start].tolist(),
            marks[start:stop],
            partners[start:stop],
            strict=True,
        )
        return _Title(
            _Token(reading.spell(begin, length), weight, role, flags, gap, mark, partner)
            for (begin, length, weight, role, flags, gap), mark, partner in own
        )

    reasons = []
    for pair, (left, right, row) in enumerate(
        zip(lefts.tolist(), rights.tolist(), features.tolist(), strict=True)
    ):
        if row[Overall.IDENTICAL]:
            reasons.append("same words")
        else:
            one, other = title(left, 2 * pair), title(right, 2 * pair + 1)
            parts = [_shared(one, other)] if as_offers[pair] else []
            if not parts or 0 < len(one.lacked() + other.lacked()) <= _MOST_NAMED:
                rule = fired[pair]
                parts.append(_reason_of(rule, one, other) if rule else _difference(one, other, row))
            reasons.append("; ".join(parts))
    return reasons


def _shared(left: _Title, right: _Title) -> str:
    codes = [
        code
        for one, other in ((left, right), (right, left))
        for code in one.codes()
        if code in other.letters()
    ]
    code = max(codes, key=lambda code: (len(code) - 2 * code.isdecimal(), code), default="")
    if len(code) >= _SHORTEST_CODE:
        return f"shared code {code.upper()}"
    matched = [at for at, token in enumerate(left) if token.mark >= EQUAL]
    rarest = sorted(sorted(matched, key=lambda at: -left[at].weight)[:_MOST_NAMED])
    return f"shared words: {_listed([left.name(at) for at in rarest]) or 'none'}"


# What a rule's reason may quote. Each gives the words of one title that the other lacks.
QUOTES: dict[str, Callable[[_Title, _Title], list[str]]] = {
    "sizes": lambda one, other: one.lacked(QUANTITY, GARMENT_SIZE, FILLER),
    "colours": lambda one, other: one.lacked(COLOUR),
    "codes": lambda one, other: [code.upper() for code in one.codes() if code not in other.codes()],
    "look_alikes": lambda one, other: one.altered(),
    "words": lambda one, other: one.lacked() or one.altered(),
}


def _reason_of(rule: int, left: _Title, right: _Title) -> str:
    if left.lacked() and left.lacked() == right.lacked():
        return f"accents differ: {_listed(left.lacked())}"
    reason = RULES[rule - 1].reason
    for name, quote in QUOTES.items():
        if f"{{{name}}}" in reason:
            return reason.format_map({name: _both(quote(left, right), quote(right, left))})
    return reason


def _difference(left: _Title, right: _Title, row: list[float]) -> str:
    """How two titles differ where no rule parts them."""

    def lacked(what: str, *roles: int) -> str:
        return f"{what} differs: {_both(left.lacked(*roles), right.lacked(*roles))}"

    if row[Overall.EXTRA_WORDS]:
        if left.lacked() and left.lacked() == right.lacked():
            return f"accents differ: {_listed(left.lacked())}"
        if left.lacked() and right.lacked():
            return lacked("wording")
        return f"one adds: {_listed(left.lacked() + right.lacked()) or 'text near the end'}"
    if row[Overall.EXTRA_ATTRIBUTES]:
        sized = left.lacked(QUANTITY, GARMENT_SIZE) or right.lacked(QUANTITY, GARMENT_SIZE)
        return lacked("size" if sized else "colour", QUANTITY, GARMENT_SIZE, COLOUR)
    return _harmless(left, right, row)


def _harmless(left: _Title, right: _Title, row: list[float]) -> str:
    parts = []
    kinds = {
        TYPO: "typo",
        ENDING: "word form",
        CUT_SHORT: "spelling",
        RESPELT: "spelling",
        EQUAL: "same meaning",
    }
    for at, token in enumerate(left):
        if token.mark in kinds:
            here, there = left.name(at), right.name(token.partner)
            joined = token.mark == RESPELT and not token.role == right[token.partner].role == QUANTITY
            if joined and "spacing differs" not in parts:
                parts.append("spacing differs")
            elif not joined and singular(here) != singular(there):
                parts.append(
                    f"{'same size' if token.role == QUANTITY else kinds[token.mark]}: {here}, {there}"
                )
    if extras := left.lacked() + right.lacked():
        parts.append(f"adds nothing: {_listed(extras)}")
    return "; ".join(parts[:2]) or ("same words, reordered" if row[Overall.REORDERED] else "same words")


def _listed(words: list[str]) -> str:
    return " ".join(words[:_MOST_NAMED]) + " …" * (len(words) > _MOST_NAMED)


def _both(left: list[str], right: list[str]) -> str:
    return f"{_listed(left) or 'none'}, {_listed(right) or 'none'}"
