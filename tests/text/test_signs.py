import pytest

from simcluster.text.tokens import spelt_out, tokenize, words_of


def words(tokens, text):
    return [tokens.words[word] for word in tokens.ids[tokens.offsets[text] : tokens.offsets[text + 1]]]


SPELLINGS = {
    "Onions ≤50mm": "onions < 50 mm",
    "Laser 5 MW": "laser 5 megaw",
    "Laser 5 mW": "laser 5 mw",
    "Oven MW 3500": "oven mw 3500",
    "Regulator -12V": "regulator minus 12 v",
    "Cola -2 pack": "cola 2 pack",
    "Cider ,75 l": "cider 0.75 l",
    'Elbow 1.1/4"': 'elbow 1 1 4 "',
    "Cognac ★★★ 70cl": "cognac 3 star 70 cl",
    "★★★ Kettle ★★★": "★ ★ ★ kettle ★ ★ ★",
    "Cola 6*330ml": "cola 6 x 330 ml",
    "Shampoo Doppelpack": "shampoo 2 pack",
    "Smoke Alarm x2": "smoke alarm 2 pack",
    "Frame 10 x12": "frame 10 x 12",
    "Zener Diode 3V3": "zener diode 3.3 v",
    "Cable 4K2": "cable 4 k 2",
    "Pedal MkII": "pedal mk ii",
    "Tape 48MMX50M": "tape 48 mm x 50 m",
    "Tape 48mmx 50m": "tape 48 mm x 50 m",
    "Board 12ABX34": "board 12 abx 34",
    "Screws 4x40 PK100": "screws 4 x 40 pack of 100",
    "Wood Screws PK 200": "wood screws pack of 200",
    "Vinyl Gloves (BX200)": "vinyl gloves box of 200",
    "Norvix BX200 Drive": "norvix bx 200 drive",
    "Pedal PK100A": "pedal pk 100 a",
    "Expansion Pack 2": "expansion pack 2",
    "Plug ♂": "plug male",
}


@pytest.mark.parametrize("copies", [1, 1000], ids=["few texts", "enough texts for Arrow"])
def test_signs_are_spelt_out_for_the_reader_alone(copies):
    texts = list(SPELLINGS) * copies
    tokens = tokenize(texts)
    spelt, last = spelt_out(tokens), range(len(texts) - len(SPELLINGS), len(texts))
    assert [" ".join(words(spelt, text)) for text in last] == list(SPELLINGS.values())
    assert [words(tokens, text) for text in last] == list(map(words_of, SPELLINGS))
