"""The kind of thing that a noun names, from WordNet and from `data/nouns.toml`."""

from functools import cache

from simcluster.text.lists import DATA, lists_in
from simcluster.text.plurals import singular

# A token's kind. Those from FOODSTUFF on name a thing by themselves.
NO_KIND = 0
STAND_IN = 1  # "replacement", "dummy"
FORM = 2  # "bottle", "slices"
MATERIAL = 3
FOODSTUFF = 4
ARTICLE = 5  # any other thing
MACHINE = 6
ACCESSORY = 7

_KINDS = {
    "vague": NO_KIND,
    "stand_in": STAND_IN,
    "form": FORM,
    "material": MATERIAL,
    "food": FOODSTUFF,
    "article": ARTICLE,
    "machine": MACHINE,
    "accessory": ACCESSORY,
}
_SHORTEST_FIRST_PART = 3  # letters, of a joined noun


def _written() -> dict[str, str]:
    return lists_in("nouns")


@cache
def _kinds() -> dict[str, int]:
    """The written lists come last, as they correct WordNet."""
    kinds: dict[str, int] = {}
    for line in (DATA / "nouns.txt").read_text("utf-8").splitlines()[1:]:
        if line.endswith(":"):
            kind = _KINDS[line[:-1]]
        else:
            kinds.update(dict.fromkeys(line.split(), kind))
    written = {word: kind for name, kind in _KINDS.items() for word in _written()[name].split()}
    return kinds | {f"{word}s": kind for word, kind in written.items()} | written


@cache
def _accessory_endings() -> tuple[str, ...]:
    return tuple(_written()["accessory_endings"].split())


def kind_of(word: str, stem: str) -> int:
    """The kind of a folded word. `stem` is its singular, or that of its usual synonym."""
    if not word.isascii():
        return NO_KIND
    kinds = _kinds()
    for form in (word, stem, word[:-1], word.removesuffix("es")) if word[-1] == "s" else (word, stem):
        if form in kinds:
            return kinds[form]
    return ACCESSORY if word[_SHORTEST_FIRST_PART:].endswith(_accessory_endings()) else NO_KIND


@cache
def _listed(name: str) -> frozenset[str]:
    return frozenset(map(singular, _written()[name].split()))


def names_thing(stem: str, kind: int) -> bool:
    """Whether a noun, put last, would be taken for the product itself."""
    if kind < FOODSTUFF:
        return stem in _listed("also_things")
    return stem not in _listed("makers") and stem not in _listed("flavours")


def is_term(word: str) -> bool:
    """Whether a word is a known noun. The dictionary lacks many, such as "nitrite"."""
    return word in _kinds()
