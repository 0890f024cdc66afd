import csv
import os
import subprocess
import sys

import numpy as np
import pytest
from sklearn.metrics import normalized_mutual_info_score

from simcluster.arrays import load_arrays, save_arrays
from simcluster.clustering.kmeans import kmeans
from simcluster.errors import InputError
from simcluster.options import Settings
from simcluster.text.tokens import tokenize
from simcluster.vectors import fit
from simcluster.vectors.encoder import Encoder, describe_source, fit_encoder
from simcluster.vectors.geometry import unit
from simcluster.vectors.pretrained import Pretrained

SHOP = [
    *("Cola 330ml", "Orange Juice 1 l", "Green Tea 20 Bags", "Ground Coffee", "Whole Milk 2 l", "Red Wine"),
    *("Cheddar Cheese", "Greek Yogurt", "Salted Butter", "Free Range Eggs", "Sourdough Bread", "Bananas"),
    *("Organic Chickpeas 400g", "Basmati Rice", "Penne Pasta", "Tomato Soup", "Olive Oil", "Black Tea"),
    *("Chocolate Chip Cookies", "Potato Chips", "Vanilla Ice Cream", "Chicken Breast", "Smoked Salmon"),
    *("Laundry Detergent", "Paper Towels", "Mint Toothpaste", "Size 4 Diapers", "Dry Dog Food"),
    *("AA Batteries", "Claw Hammer"),
]


def fitted(titles, **settings):
    return fit_encoder(tokenize(titles), Settings(**settings))


def encode(encoder, *texts):
    return encoder.encode(tokenize(texts))


def invented_titles(count):
    """Hebrew titles of ten kinds: a brand of any kind, two words of the title's own, and a code."""
    random = np.random.default_rng(0)
    words = np.array(["".join(random.choice(list("אבגדהוזחטיכלמנסעפצקרשת"), 7)) for _ in range(220)])
    kinds = random.integers(10, size=count)
    own = words[kinds[:, None] * 20 + random.integers(20, size=(count, 2))]
    return [f"{random.choice(words[200:])} {a} {b} {code}" for code, (a, b) in enumerate(own)], kinds


@pytest.fixture(scope="module")
def shop():
    return fitted(SHOP)


@pytest.mark.parametrize(
    ("query", "title"),
    [
        ("soda", "Cola 330ml"),
        ("garbanzo", "Organic Chickpeas 400g"),
        ("nappies", "Size 4 Diapers"),
        ("the merlot", "Red Wine"),
        ("choclate cookeis", "Chocolate Chip Cookies"),
        ("detergant", "Laundry Detergent"),
        ("papertowels", "Paper Towels"),
    ],
)
def test_words_that_the_catalogue_lacks_land_in_the_right_place(shop, query, title):
    assert SHOP[(encode(shop, *SHOP) @ encode(shop, query)[0]).argmax()] == title


def test_a_text_with_no_known_word_has_a_zero_vector():
    encoder = fitted([*SHOP, "Vrelkin Thoozle", "Zorblax Cookies"])
    vectors = encode(encoder, "", "qqzzx", "Vrelkin Thoozle", "zorblax", "tea qqzzx", "?")
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), [0, 0, 0, 1, 1, 0], atol=1e-6)


def test_a_vector_does_not_depend_on_its_batch(shop):
    texts = [*SHOP, "", "soda", "choclate qqzzx", "the kitten", " ".join(SHOP)]
    np.testing.assert_array_equal(encode(shop, *texts), np.vstack([encode(shop, text) for text in texts]))


def test_sizes_and_stop_words_count_less_than_things():
    keyed = fitted([*SHOP, "Tea with Milk"]).to_keyed_vectors()
    weight = {word: np.linalg.norm(keyed[word]) for word in ("cola", "330", "ml", "with")}
    assert weight["cola"] > 2 * max(weight["330"], weight["ml"]) > 4 * weight["with"]


def test_the_head_noun_decides_more_than_the_flavour():
    flavours = ["Apple", "Lemon", "Peach", "Mango", "Cherry", "Banana", "Coconut", "Vanilla"]
    encoder = fitted([f"{flavour} {kind}" for flavour in flavours for kind in ("Yogurt", "Soap", "Cake")])
    query, same_kind, same_flavour = encode(encoder, "Lemon Yogurt", "Peach Yogurt", "Lemon Cake")
    assert query @ same_kind > query @ same_flavour + 0.2


def test_the_fit_clusters_the_example_better_than_the_plain_average(examples):
    with (examples / "groceries.csv").open(encoding="utf-8") as file:
        titles, truth = zip(*((row["title"], row["category"]) for row in csv.DictReader(file)), strict=True)

    def accuracy(**settings):
        labels, _ = kmeans(encode(fitted(titles, **settings), *titles), len(set(truth)))
        return normalized_mutual_info_score(truth, labels)

    assert accuracy() > accuracy(fit=False) + 0.05


@pytest.mark.parametrize("source", ["starter", "none"])
@pytest.mark.parametrize("capped", [False, True])
def test_kinds_are_learnt_from_the_catalogue_alone(monkeypatch, source, capped):
    if capped:
        monkeypatch.setattr(fit, "SAMPLE_TOKENS", 4000)
        monkeypatch.setattr(fit, "MAX_WORDS", 150)
    titles, kinds = invented_titles(3000)
    labels, _ = kmeans(encode(fitted(titles, vectors=source), *titles), 10)
    assert normalized_mutual_info_score(kinds, labels) > 0.95


def test_titles_that_differ_only_in_a_number_stay_apart():
    titles = [f"Widget model {number}" for number in range(3000, 5000)]
    assert len(np.unique(encode(fitted(titles), *titles).round(3), axis=0)) == len(titles)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("settings", [{}, {"fit": False}, {"vectors": "none"}])
@pytest.mark.parametrize("titles", [[], [""], ["!!", "?"], ["tea"], ["zzqx"], ["the", "of"], ["tea " * 50]])
def test_degenerate_catalogues(titles, settings):
    vectors = encode(fitted(titles, **settings), *titles, "tea")
    assert vectors.dtype == np.float32
    assert set(np.linalg.norm(vectors, axis=1).round(4)) <= {0, 1}
    assert vectors[-1].any() or settings.get("vectors") == "none"


def test_no_fit_is_the_plain_average(tmp_path):
    (tmp_path / "v.txt").write_text("green 3 0 0\ntea 0 1 0\nsoaps 0 0 2\n")
    encoder = fitted(["Green Tea"], vectors=str(tmp_path / "v.txt"), fit=False)
    expected = unit(np.array([[3, 1, 0], [0, 2, 2], [0, 0, 0]]))
    np.testing.assert_allclose(encode(encoder, "Green Tea", "tea tea soaps x", "greeen"), expected, atol=1e-6)


def test_no_vectors_and_no_fit_is_refused():
    with pytest.raises(InputError, match="no word vectors"):
        fitted(SHOP, vectors="none", fit=False)


def test_vectors_that_were_loaded_outlast_their_file(tmp_path):
    (tmp_path / "v.txt").write_text("green 3 0 0\ntea 0 1 0\nsoda 0 1 2\n")
    settings = Settings(vectors=str(tmp_path / "v.txt"))
    start = Pretrained()
    first = fit_encoder(tokenize(SHOP), settings, start)
    (tmp_path / "v.txt").unlink()
    again = fit_encoder(tokenize(SHOP), settings, start)
    np.testing.assert_array_equal(encode(again, "soda", *SHOP), encode(first, "soda", *SHOP))


def test_a_stored_encoder_gives_the_same_vectors(shop, tmp_path):
    save_arrays(shop, tmp_path / "encoder")
    stored, texts = load_arrays(Encoder, tmp_path / "encoder"), ["soda", "choclate", *SHOP]
    np.testing.assert_array_equal(encode(stored, *texts), encode(shop, *texts))


def test_exported_vectors_give_the_same_title_vectors(shop, tmp_path):
    shop.to_keyed_vectors().save_word2vec_format(str(tmp_path / "v.txt"))
    plain = fitted(SHOP, vectors=str(tmp_path / "v.txt"), fit=False)
    np.testing.assert_allclose(encode(plain, *SHOP), encode(shop, *SHOP), atol=1e-6)


def test_vectors_depend_on_neither_row_order_nor_threads(tmp_path):
    titles, _ = invented_titles(12_000)
    script = (
        "import sys, numpy; from simcluster.catalogue import Catalogue;"
        "from simcluster.options import Settings; from simcluster.tables.read import read_rows;"
        "numpy.save(sys.argv[2], Catalogue(read_rows(sys.argv[1]), Settings()).vectors)"
    )
    for threads, rows in ((1, titles), (3, titles[::-1])):
        (tmp_path / "t.txt").write_text("\n".join(rows), "utf-8")
        setup = f"from simcluster.parallel import set_threads; set_threads({threads});"
        command = [sys.executable, "-c", setup + script, tmp_path / "t.txt", tmp_path / str(threads)]
        subprocess.run(command, check=True, env=os.environ | {"OPENBLAS_NUM_THREADS": str(threads)})
    np.testing.assert_array_equal(np.load(tmp_path / "1.npy"), np.load(tmp_path / "3.npy"))


def test_sources_are_named():
    names = [describe_source(Settings(vectors=source)) for source in ("starter", "data/glove.6B.50d.txt")]
    assert names == ["starter table", "glove.6B.50d.txt"]
