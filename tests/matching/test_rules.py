import numpy as np
import pytest

from simcluster import Index
from simcluster.matching.align.alignment import align
from simcluster.matching.features.differences import count_differences, find_rules
from simcluster.matching.features.table import Overall
from simcluster.matching.rules.reasons import explain
from simcluster.matching.rules.sizes import bits_for_bytes
from simcluster.matching.rules.table import RULES, is_soft
from simcluster.search import postings
from simcluster.text.reading import read
from simcluster.text.tokens import tokenize
from simcluster.vectors.starter import is_english

# For each rule: two titles that it parts for certain, and its reason.
EXAMPLES = {
    "other_amount": ("Olive Oil 500ml", "Olive Oil 1L", "size differs: 500 ml, 1 l"),
    "only_one_is_a_pack": ("Cola 330ml", "Cola 330ml, 6 pack", "size differs: none, 6 pack"),
    "other_garment_size": ("Polo Shirt M", "Polo Shirt XL", "size differs: m, xl"),
    "other_number": ("Kettle KT-410", "Kettle KT-710", "code differs: KT410, KT710"),
    "other_code_prefix": ("Chip E5520", "Chip L5520", "code differs: E5520, L5520"),
    "negated_word": ("Salted Butter", "Unsalted Butter", "negation differs: salted, unsalted"),
    "moves_numbers": ("Frame 10 x 15", "Frame 15 x 10", "numbers or colours change places"),
    "moves_links": ("Adapter USB to HDMI", "Adapter HDMI to USB", "a linking word changes the meaning"),
    "reverses_words": ("Milk Chocolate", "Chocolate Milk", "word order changes the meaning"),
    "is_for_the_other": ("Pads for Norvix Sonic", "Norvix Sonic", "one is made for the other: pads, none"),
    "other_numeral": ("Saga XII Disc", "Saga XIV PC", "number differs: xii disc, xiv pc"),
    "differs_unread": ("word " * 200 + "500 ml", "word " * 200 + "750 ml", "the texts differ further on"),
    "names_multipack": ("Mug, Set of 4", "Stoneware Mug", "size differs: set of 4, none"),
    "names_accessory": (
        "Zorba Z9 Printer",
        "Zorba Z9 Toner",
        "one is an accessory or a part: printer, toner",
    ),
    "names_bundle": ("Zorba Z9", "Zorba Z9 with Headset Bundle", "one is a bundle: none, headset bundle"),
    "comes_alone": ("Zorba Z9 Box Only", "Zorba Z9", "one holds less than the other: box only, none"),
    "names_other_food": ("Butter", "Almond Butter", "another food: none, almond"),
    "names_similar_substance": ("Pure Nitrite", "Nitrate", "another substance: nitrite, nitrate"),
    "other_edition": ("Phone 14", "Phone 14 Plus", "edition differs: none, plus"),
    "replaces_only_word": ("Norvix Bath Towel", "Norvix Hand Towel", "wording differs: bath, hand"),
    "names_alternative": ("Tomato Soup", "Soup Tin Mushroom", "wording differs: tomato, tin mushroom"),
    "other_colour": ("Steel Kettle Red", "Steel Kettle Blue", "colour differs: red, blue"),
    "replaces_colour": ("Wall Paint White 5L", "Wall Paint Ochre 5L", "wording differs: white, ochre"),
}


def judge(one, other):
    """The name of the first rule that is certain, or None, and the reason."""
    tokens, titles = tokenize([one, other]), np.arange(2, dtype=np.int32)
    reading = read(tokens, is_english(tokens.words))
    postings.weigh(reading, postings.build(reading, titles, np.zeros_like(titles)), included=True)
    alignment, evidence = (
        align(reading, reading, titles[:1], titles[1:]),
        np.zeros((1, len(Overall)), np.float32),
    )
    count_differences(reading, reading, alignment, evidence)
    number = int(evidence[0, Overall.CONFLICT])
    assert number in (0, find_rules(reading, alignment)[0])
    (reason,) = explain(reading, titles[:1], titles[1:], evidence, np.zeros(1, bool))
    return RULES[number - 1].finds.__name__ if number else None, reason


@pytest.mark.parametrize("name", [rule.finds.__name__ for rule in RULES if rule.finds is not bits_for_bytes])
def test_each_rule_fires_both_ways_and_gives_its_reason(name):
    one, other, reason = EXAMPLES[name]
    assert judge(one, other) == (name, reason)
    assert judge(other, one)[0] == name


def test_a_hard_rule_is_recorded_before_a_soft_one():
    assert judge("Bath Towel 50 cm", "Hand Towel 70 cm")[0] == "other_amount"
    numbers = {rule.finds.__name__: number for number, rule in enumerate(RULES, 1)}
    asked = np.array([0, numbers["other_amount"], numbers["other_colour"]], np.float32)
    assert is_soft(asked).tolist() == [False, False, True]


def test_a_rule_that_is_only_likely_gives_the_reason_and_parts_one_catalogue():
    titles = ["Norvix Desk Chair", "Norvix Desk & Chair"]
    assert judge(*titles) == (None, "a linking word changes the meaning")
    assert Index.build(titles).dedupe().group.tolist() == [0, 1]


def merged(one, other):
    """Whether two titles merge in one catalogue, and as offers."""
    index = Index.build([one, other])
    return [index.dedupe(offers=offers).group.tolist() == [0, 0] for offers in (False, True)]


@pytest.mark.parametrize(
    "titles",
    [
        ("Duct Tape 48mmx50m", "Masking Tape 48mm x 50m"),
        ("Bath Towel 70x140cm", "Beach Towel 70x140cm"),
        ("WALL PLUG YEL PK100", "Wall Plugs Brown, Pack of 100"),
        ("EMULSION MATT WHT 2.5LTR", "Matt Emulsion Terracotta 2.5L"),
        ("Norvix SSD 240GB BX500", "Norvix SSD 240GB MX500"),
        ("Blu-ray Player Black", "Blu-ray Player White"),
        ("Potato Salad", "Salad Potato"),
        ("Box Cutter", "Cutter Box"),
        ("Floor Light", "Light Floor"),
        ("Norvix Pizza Oven", "Norvix Oven Pizza"),
        ("Flower Pot 20cm", "Pot Flower 20cm"),
    ],
)
def test_look_alikes_stay_apart(titles):
    assert merged(*titles) == [False, False]


@pytest.mark.parametrize(
    "titles",
    [
        ("Tarpaulin 2mx3m", "Tarpaulin 2m x 3m"),
        ("NITRILE GLOVE BLU BX200", "Nitrile Gloves Blue, Box of 200"),
        ("Potato Salad", "Salad, Potato"),
        ("Bean Soup", "Soup - Bean"),
        ("Norvix Box Cutter", "Box Cutter Norvix"),
        ("Dove Soap", "Soap Dove"),
        ("Vanilla Yogurt", "Yogurt Vanilla"),
        ("Light Mayonnaise", "Mayonnaise Light"),
        ("Ölfilter Köhler", "Oelfilter Koehler"),
        ("USB Stick 16gb", "USB Stick 16GB"),
    ],
)
def test_other_wordings_merge(titles):
    assert merged(*titles) == [True, True]


@pytest.mark.parametrize("title", ["Flash Chip 64Mb", "DRAM Die 8 Gb", "Card Reader 100Mb/s"])
def test_bits_and_bytes_part_one_catalogue_but_not_offers(title):
    in_bytes = title.replace("b", "B")
    assert judge(title, in_bytes) == (None, "one may count bits, and the other bytes")
    assert merged(title, in_bytes) == [False, True]


def test_a_size_is_quoted_without_the_pack_that_follows_it():
    assert judge("Cola 330ml, Box of 6", "Cola 500ml, Box of 6")[1] == "size differs: 330 ml, 500 ml"
