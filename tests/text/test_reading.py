import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simcluster import Index
from simcluster.text import vocabulary
from simcluster.text.reading import read
from simcluster.text.tokens import tokenize
from simcluster.text.vocabulary import COUNT, LENGTH, MASS, PERCENTAGE, STORAGE, VOLUME


def reading_of(*titles):
    tokens = tokenize(titles)
    return read(tokens, np.zeros(len(tokens.words), bool))


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Oil 0,5 l", [(VOLUME, 500)]),
        ("Flour 1 1/2 lb", [(MASS, 680.39)]),
        ("Milk ½ gallon", [(VOLUME, 1892.71)]),
        ("Cola 6 x 330ml", [(COUNT, 6), (VOLUME, 330)]),
        ("Cola 330ml x 6", [(VOLUME, 330), (COUNT, 6)]),
        ("Cola 6x330ml", [(COUNT, 6), (VOLUME, 330)]),
        ("Eggs, pack of 12", [(COUNT, 12)]),
        ("Eggs 1 dozen", [(COUNT, 12)]),
        ("Milk 2%", [(PERCENTAGE, 2)]),
        ("Disk 1TB 6Gb/s", [(STORAGE, 1000)]),
        ('Pizza 12"', [(LENGTH, 304.8)]),
        ("Чай 100 г", [(MASS, 100)]),
        ("Door 6 ft 8 in", [(LENGTH, 2032)]),
        ("Door 6'8\"", [(LENGTH, 2032)]),
        ("Beef 1 lb 8 oz", [(MASS, 680.39)]),
        ("Beef 1 lb 16 oz", [(MASS, 453.59), (MASS, 453.59)]),
        ("Pole 1 m 50 cm", [(LENGTH, 1500)]),
        ("Pole 1m80cm", [(LENGTH, 1800)]),
        ("Flour 1 kg 500 g", [(MASS, 1500)]),
        ("Foil 10 m 30 cm", [(LENGTH, 10_000), (LENGTH, 300)]),
        ("Scales 2 kg 1 g", [(MASS, 2000), (MASS, 1)]),
        ("Soup, Case of 12", [(COUNT, 12)]),
        ("Soup 12/case", [(COUNT, 12)]),
        ("Savon lot de 3", [(COUNT, 3)]),
        ("Pils 6er-Pack", [(COUNT, 6)]),
        ("Chairs, Set of Two", [(COUNT, 2)]),
        ("Tonic 24 Bottles", [(COUNT, 24)]),
        ("2 x Smoke Alarm", [(COUNT, 2)]),
        ("Phone 12 Case", []),
        ("Shampoo 2 in 1", []),
        ("Kettle KT410W", []),
        ("Ink CLI-8M", []),
    ],
)
def test_quantities(title, expected):
    tokens = reading_of(title).tokens
    found = tokens[tokens["role"] == vocabulary.QUANTITY]
    assert found["dimension"].tolist() == [dimension for dimension, _ in expected]
    assert found["value"].tolist() == pytest.approx([value for _, value in expected], abs=0.01)


@pytest.mark.parametrize(
    ("one", "other", "equal"),
    [
        ("Fat Free Milk", "Nonfat Milk", True),
        ("Gum, No Sugar", "Gum, Sugar-Free", True),
        ("Juice w/o Pulp", "Juice No Pulp", True),
        ("Garbanzo Beans", "Chickpeas", True),
        ("Cookies", "Cookie", True),
        ("Orthopaedic Beds", "Orthopedic Bed", True),
        ("Odour Neutralisers", "Odor Neutralizer", True),
        ("Mitred Panelling", "Mitered Paneling", True),
        ("Four", "For", False),
        ("Timbre", "Timber", False),
        ("Prise", "Prize", False),
        ("Filling", "Filing", False),
        ("Oak Bookshelves", "Oak Bookshelf", True),
        ("Olives", "Olive", True),
        ("Quest XIV", "Quest 14", True),
        ("Polo 3XL", "Polo XXXL", True),
        ("Resistor 4k7", "Resistor 4700 Ω", True),
        ("Capacitor 100n", "Capacitor 0.1 µF", True),
        ("Mega Man X", "Mega Man 10", False),
        ("Shunt 5 mΩ", "Shunt 5 MΩ", False),
        ("Free Range Eggs", "Range Free Eggs", False),
        ("Salted Butter", "Unsalted Butter", False),
        ("Whipped Cream", "Whipping Cream", False),
        ("Kettle KT410S", "Kettle KT410", False),
        ("Gift Card $5", "Gift Card €5", False),
    ],
)
def test_titles_that_say_the_same_have_one_form(one, other, equal):
    first, second = reading_of(one, other).summaries["form"]
    assert (first == second) == equal


@pytest.mark.parametrize(
    ("title", "head"),
    [
        ("Salted Peanut Butter", "butter"),
        ("Fresh Garlic Bulbs", "garlic"),
        ("Green Tea Bags", "tea"),
        ("Chips, Salt & Vinegar", "chips"),
        ("Robot Vacuum Side Brushes", "brushes"),
        ("Leather Case for Phone", "case"),
        ("Schutzhülle für Smartphone", "schutzhulle"),
        ("Camera with Lens and Strap", "camera"),
        ("Phone 4000mAh Battery", "phone"),
        ("Stainless Steel", "steel"),
        ("Norvix KT410", None),
    ],
)
def test_the_head_is_the_noun_that_names_the_product(title, head):
    reading = reading_of(title)
    heads = reading.tokens[reading.tokens["flags"] & vocabulary.HEAD > 0]
    assert [reading.spell(*token) for token in heads[["start", "length"]].tolist()] == [head] * bool(head)


PIECES = """0 1 2 12 1.5 .5 1,000 1.2.3 ٣ 99999999999999 1/2 3/0 x / - , " ' % +
w o no free in of to fl oz ml g pack size kt
ft lb xl ii v * ★ MW resistor k box per only for with case cover spare phone cream ü"""
GARBLED = st.lists(
    st.sampled_from([*PIECES.split(), " ", " ", " ", "green", "onion", "茶", "𠀀"]), max_size=12
).map("".join)


@settings(max_examples=150)
@given(st.lists(GARBLED, min_size=1, max_size=6))
def test_garbled_quantities_and_codes_are_read_and_explained(titles):
    reading = reading_of(*titles)
    assert np.isfinite(reading.tokens["value"]).all()
    assert reading.summaries.tolist() == [reading_of(title).summaries[0].item() for title in titles]
    for pair in Index.build([*titles, "tea"]).dedupe(offers=True, threshold=0).pairs():
        assert 0 <= pair.score <= 1
        assert pair.reason
