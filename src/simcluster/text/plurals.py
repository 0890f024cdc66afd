"""English plurals."""

from simcluster.text.lists import lists_in

_IN_VES = {word[: word.rindex("f")] + "ves": word for word in lists_in("forms")["in_f"].split()}
_IRREGULAR: dict[str, str] = lists_in("forms")["irregular"]


def singular(word: str) -> str:
    """A form that a word shares with its plural. A full stemmer would equate "whipped" and "whipping"."""
    word = _IRREGULAR.get(word, word)
    if len(word) < 4:
        return word
    if word.endswith("ves"):
        for plural, one in _IN_VES.items():
            if word.endswith(plural):
                return word.removesuffix(plural) + one
    if word[-1] == "s" and word[-2] != "s":
        word = word[:-1]
    if word[-1] == "e" and len(word) > 4:
        if word[-2] == "i":
            return word[:-2] + "y"
        if word.endswith(("oe", "che", "she", "xe", "sse")):
            return word[:-1]
    return word
