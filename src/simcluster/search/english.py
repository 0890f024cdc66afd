"""Reading texts with the help of the shipped English dictionary."""

from typing import TYPE_CHECKING

from simcluster.text.tokens import Tokens, tokenize
from simcluster.vectors.starter import is_english

if TYPE_CHECKING:
    from simcluster.text.reading import Reading


def read_texts(texts: list[str]) -> "Reading":
    """The words, sizes and codes of texts as they are written."""
    return read_tokens(tokenize(texts))


def read_tokens(tokens: Tokens) -> "Reading":
    from simcluster.text.reading import read

    return read(tokens, is_english(tokens.words))
