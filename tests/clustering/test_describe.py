import numpy as np

from simcluster.clustering.describe import describe
from simcluster.text.tokens import tokenize


def described(*clusters):
    labels = np.repeat(np.arange(len(clusters)), list(map(len, clusters)))
    texts = [title for titles in clusters for title in titles]
    return describe(tokenize(texts), texts, labels, len(clusters))


def test_a_label_is_the_phrase_that_sets_a_cluster_apart():
    ice_cream, tea = described(
        [f"Organic {flavour} Ice Cream 500 ml" for flavour in ("Mint", "Vanilla", "Mango", "Fig", "Plum")],
        [f"Organic Tea with {flavour}" for flavour in ("Mint", "Lemon", "Honey", "Ginger", "Rose")],
    )
    assert (ice_cream.label, tea.label) == ("ice cream", "tea")


def test_a_share_counts_titles_not_uses():
    (tea, _) = described(["tea tea tea", "tea green", "black"], ["soap"])
    assert tea.terms[0][:2] == ("tea", 2 / 3)


def test_a_plural_is_not_named_beside_its_singular():
    assert described(["cookie", "cookies", "cookies!"], ["soap"])[0].label == "cookies"


def test_text_without_spaces_is_labelled_without_them():
    assert (
        described(["冰绿茶", "热绿茶", "大绿茶", "小绿茶", "好绿茶", "新绿茶"], ["肥皂"])[0].label == "绿茶"
    )


def test_a_short_word_that_follows_numbers_is_taken_for_a_unit():
    assert described([f"סלט {size} גרם" for size in range(5)], ["סבון"])[0].label == "סלט"


def test_numbers_name_a_cluster_that_has_nothing_else():
    assert [description.label for description in described(["12"], ["99"])] == ["12", "99"]


def test_words_that_follow_each_other_in_a_circle_are_named_once():
    assert sorted(described(["tick tock tick tock tick"], ["soap"])[0].label.split()) == ["tick", "tock"]


def test_words_keep_the_accents_that_their_cluster_gives_them():
    milk, brushes, repairs, drinks = described(
        ["Čerstvé mléko Madeta", "ČERSTVÉ MLÉKO Olma", "Cerstve mleko Tatra"],
        ["Zubní kartáček Colgate", "Curaprox zubní kartáček", "Zubní kartáček Spokar"],
        ["Sửa xe", "Sửa điện", "Sửa khóa"],
        ["Sữa tươi", "Sữa chua", "Sữa đặc"],
    )
    assert (milk.label, brushes.label) == ("čerstvé mléko", "zubní kartáček")
    assert (repairs.terms[0].word, drinks.terms[0].word) == ("sửa", "sữa")


def test_thai_and_chinese_labels_are_whole_words():
    clusters = described(
        ["น้ำปลาตราทิพย์ 700 มล", "น้ำปลาแท้ 300 มล", "น้ำปลาหวาน", "แม่ครัว น้ำปลา"],
        ["ข้าวหอมมะลิตราฉัตร 5 กก", "ข้าวหอมมะลิใหม่", "หงษ์ทองข้าวหอมมะลิ", "ข้าวหอมมะลิอินทรีย์"],
        ["夏季连衣裙女", "碎花连衣裙", "连衣裙长款", "新款雪纺连衣裙"],
        ["纯棉T恤男", "夏季T恤", "T恤短袖", "新款白色T恤"],
    )
    assert [each.label for each in clusters] == ["น้ำปลา", "ข้าวหอมมะลิ", "连衣裙", "t恤"]
