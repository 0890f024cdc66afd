"""Reading WordNet's files, as Debian's package wordnet-base installs them."""

from pathlib import Path
from typing import NamedTuple

WORDNET = Path("/usr/share/wordnet")

# WordNet's lexicographer files.
ANIMAL, ARTIFACT, FOOD, PLANT, SUBSTANCE = 5, 6, 13, 20, 27


class Synset(NamedTuple):
    file: int
    names: list[str]
    parents: list[str]
    definition: str


def read_synsets(part: str) -> dict[str, Synset]:
    synsets = {}
    for line in (WORDNET / f"data.{part}").read_text().splitlines():
        if not line.startswith(" "):
            record, gloss = line.lower().split(" | ")
            fields = record.split()
            end = 4 + 2 * int(fields[3], 16)
            names = [name.partition("(")[0] for name in fields[4:end:2]]
            parents = [fields[at + 1] for at in range(end, len(fields)) if fields[at] == "@"]
            synsets[fields[0]] = Synset(int(fields[1]), names, parents, gloss.partition(";")[0])
    return synsets
