"""Build src/simcluster/text/data/nouns.txt from WordNet: the kind of thing that each noun names.

apt-get install wordnet-base
python scripts/build_nouns.py
"""

import re
import textwrap
from collections import Counter, defaultdict
from pathlib import Path

from wordnet import ANIMAL, ARTIFACT, FOOD, PLANT, SUBSTANCE, WORDNET, Synset, read_synsets

TARGET = Path(__file__).parents[1] / "src/simcluster/text/data/nouns.txt"
HEADER = "# Made by scripts/build_nouns.py from WordNet 3.0, whose licence is in embeddings/NOTICE.\n"
BODY = 8  # WordNet's file of body parts
SENSES = 3  # A word's later senses are too rare to be meant in a shop.

# A thing has the kind of its nearest ancestor among these. A number picks a sense other than the first.
ANCESTORS = {
    "accessory": """
        protective_covering covering.2 holder holding_device support.10 strap band.7 belt filter fastener.2
        restraint.6 conductor.4 cord padding pad.4 brush.2 blade.9 cutting_implement handle part.2 component.3
        container connection.3 conduit battery.2 adapter.2 valve.3 top.9 wheel hoop.2 mechanical_device
    """,
    "machine": """
        machine appliance.2 equipment electronic_equipment electronic_device musical_instrument power_tool
        vehicle wheeled_vehicle timepiece measuring_instrument optical_instrument heater lamp pump
        electro-acoustic_transducer
    """,
    "article": "clothing footwear.2 furniture tableware cooking_utensil sports_equipment game_equipment",
    "material": "fabric building_material drug",
}


def read_senses(part: str) -> dict[str, list[str]]:
    """Each word's synsets, commonest first."""
    lines = [line.split() for line in (WORDNET / f"index.{part}").read_text().splitlines() if line[0] != " "]
    return {fields[0]: fields[-int(fields[2]) :] for fields in lines}


def mostly_adjectives() -> set[str]:
    """Words such as "compact" and "portable", which describe more often than they name."""
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for line in (WORDNET / "cntlist.rev").read_text().splitlines():
        name, part, *_, count = re.split("[%: ]", line)
        counts[name][part] += int(count)
    return {
        word for word in read_senses("adj") if counts[word]["3"] + counts[word]["5"] >= counts[word]["1"] / 2
    }


def kind_of(synset: str, nouns: dict[str, Synset], kinds: dict[str, str]) -> str:
    if nouns[synset].file in (FOOD, SUBSTANCE):
        return "food" if nouns[synset].file == FOOD else "material"
    level = [synset]
    while level:
        for ancestor in level:
            if ancestor in kinds:
                return kinds[ancestor]
        level = [parent for ancestor in level for parent in nouns[ancestor].parents]
    return "article"


def main() -> None:
    nouns, senses, adjectives = read_synsets("noun"), read_senses("noun"), mostly_adjectives()
    kinds = {
        senses[name][int(number or 1) - 1]: kind
        for kind, names in ANCESTORS.items()
        for name, _, number in (name.partition(".") for name in names.split())
    }
    words = defaultdict(list)
    for word, synsets in senses.items():
        files = [nouns[synset].file for synset in synsets]
        if not re.fullmatch("[a-z]{3,}", word) or (word in adjectives and files[0] not in (FOOD, PLANT)):
            continue
        # In a shop, the name of a plant or an animal means its food, and a food is seldom a tool.
        goods = [synset for synset in synsets[:SENSES] if nouns[synset].file in (ARTIFACT, FOOD, SUBSTANCE)]
        if FOOD in files[:SENSES] or (FOOD in files and files[0] in (ANIMAL, PLANT, BODY)):
            goods = [synsets[files.index(FOOD)]]
        if goods:
            words[kind_of(goods[0], nouns, kinds)].append(word)
    sections = [
        f"{kind}:\n{textwrap.fill(' '.join(listed), 120)}\n" for kind, listed in sorted(words.items())
    ]
    TARGET.write_text(HEADER + "".join(sections))
    print({kind: len(listed) for kind, listed in words.items()})


if __name__ == "__main__":
    main()
