"""The list of rules that part two titles.

A rule is a step `(one, other, row)` that answers NO, LIKELY or CERTAIN. `row` holds the pair's counts of
differences. To add a rule, write that function and give it a line in `RULES`.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from simcluster.arrays import Array
from simcluster.kernels import large_step, switch
from simcluster.matching.align.alignment import Title
from simcluster.matching.features.table import Overall
from simcluster.matching.rules import codes, order, replacement, sizes, things, words
from simcluster.matching.rules.certainty import CERTAIN, NO


class Rule(NamedTuple):
    finds: Callable[[Title, Title, Array], int]
    # What the user reads. A name in braces stands for those tokens of each title: see `reasons.QUOTES`.
    reason: str
    column: int = -1  # the `Overall` column that is set to 1 unless the answer is NO
    both_ways: bool = False  # whether to ask again with the titles swapped


_SIZE, _CODE = "size differs: {sizes}", "code differs: {codes}"
_ORDER, _LINK = "word order changes the meaning", "a linking word changes the meaning"

# A hard rule is nearly always right, and only a person's verdict or a barcode overrules it.
HARD = (
    Rule(sizes.other_amount, _SIZE, Overall.OTHER_SIZE),
    Rule(sizes.only_one_is_a_pack, _SIZE, Overall.OTHER_SIZE, both_ways=True),
    Rule(sizes.other_garment_size, _SIZE, Overall.OTHER_SIZE),
    Rule(codes.other_number, _CODE, Overall.OTHER_CODE),
    Rule(codes.other_code_prefix, _CODE, Overall.OTHER_CODE),
    Rule(codes.other_numeral, "number differs: {words}", Overall.OTHER_CODE, both_ways=True),
    Rule(words.negated_word, "negation differs: {words}", Overall.OPPOSITE, both_ways=True),
    Rule(order.moves_numbers, "numbers or colours change places", Overall.SWAPPED, both_ways=True),
    Rule(words.differs_unread, "the texts differ further on"),
)
# A soft rule is right for most catalogues. What a catalogue's own labels teach may overrule it.
SOFT = (
    Rule(order.moves_links, _LINK, Overall.SWAPPED, both_ways=True),
    Rule(order.reverses_words, _ORDER, Overall.SWAPPED, both_ways=True),
    Rule(sizes.names_multipack, _SIZE, both_ways=True),
    Rule(things.is_for_the_other, "one is made for the other: {words}", both_ways=True),
    Rule(things.names_accessory, "one is an accessory or a part: {words}", both_ways=True),
    Rule(things.names_bundle, "one is a bundle: {words}", both_ways=True),
    Rule(things.comes_alone, "one holds less than the other: {words}", both_ways=True),
    Rule(things.names_other_food, "another food: {words}", both_ways=True),
    Rule(replacement.names_similar_substance, "another substance: {look_alikes}"),
    Rule(words.other_edition, "edition differs: {words}"),
    Rule(replacement.replaces_only_word, "wording differs: {words}"),
    Rule(replacement.names_alternative, "wording differs: {words}"),
    Rule(words.other_colour, "colour differs: {colours}"),
    Rule(replacement.replaces_colour, "wording differs: {words}", both_ways=True),
    Rule(sizes.bits_for_bytes, "one may count bits, and the other bytes", Overall.SWAPPED),
)
# Rules are numbered from 1 in this order. Where several fire, the first gives the reason.
RULES = HARD + SOFT

_ask = switch([rule.finds for rule in RULES])
_COLUMNS = np.array([rule.column for rule in RULES])
_BOTH_WAYS = np.array([rule.both_ways for rule in RULES])
_NONE = len(RULES)


def is_soft(rule_numbers: Array) -> Array:
    """Which of these numbers, as `Overall.CONFLICT` holds them, name a soft rule. Then no hard rule fired."""
    return rule_numbers > len(HARD)


@large_step
def apply_rules(one: Title, other: Title, row: Array) -> int:
    """Set the rules' columns, and `Overall.CONFLICT` to the number of the first rule that is certain.

    Returns that number, or else the number of the first rule that is likely, or else 0.
    """
    certain, likely = _NONE, _NONE
    for turn in range(2):
        for at in range(_NONE):
            if (turn == 0 or _BOTH_WAYS[at]) and (_COLUMNS[at] >= 0 or at < certain):
                answer = _ask(at, one, other, row)
                if answer != NO:
                    likely = min(likely, at)
                    certain = min(certain, at if answer == CERTAIN else _NONE)
                    if _COLUMNS[at] >= 0:
                        row[_COLUMNS[at]] = 1
        one, other = other, one
    if certain < _NONE:
        row[Overall.CONFLICT] = certain + 1
        return certain + 1
    return likely + 1 if likely < _NONE else 0
