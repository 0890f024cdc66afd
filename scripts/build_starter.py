"""Build the starter table in embeddings/. Its card, embeddings/README.md, explains the method.

apt-get install wordnet-base wamerican wbritish
pip install --group starter
python scripts/build_starter.py
"""

import gzip
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import onnxruntime
import Stemmer
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer
from wordnet import ANIMAL, ARTIFACT, FOOD, PLANT, SUBSTANCE, WORDNET, Synset, read_synsets

from simcluster.arrays import Array, save_arrays
from simcluster.text.cleaning import stop_words as stop_words
from simcluster.text.folding import fold
from simcluster.vectors.geometry import principal_axes, unit
from simcluster.vectors.words import Lookup, WordTable, keys_of

FOLDER = Path(__file__).parents[1] / "embeddings"
DICTIONARIES = [Path("/usr/share/dict/american-english"), Path("/usr/share/dict/british-english")]
MODEL = "Xenova/all-MiniLM-L6-v2"
DIMENSIONS = 96

GOODS = {ARTIFACT, FOOD, SUBSTANCE}
THINGS = GOODS | {ANIMAL, PLANT}

PLURALS = [("s", ""), ("es", ""), ("ies", "y")]
PARTICIPLES = [("ed", "e"), ("ed", ""), ("ied", "y"), ("ing", "e"), ("ing", "")]
ENDINGS = [*PLURALS, *PARTICIPLES, ("ly", ""), ("ness", "")]

# How far a word moves toward its meaning in WordNet, its shelf and its department.
SENSE_PULL, SHELF_PULL, DEPARTMENT_PULL = 0.4, 0.45, 0.35
FOOD_SENSE_WEIGHT = 4


def plain(words: Iterable[str]) -> set[str]:
    return {word for word in map(fold, words) if re.fullmatch("[a-z]+", word)}


def bases(word: str, endings: list[tuple[str, str]]) -> Iterator[str]:
    for ending, replacement in endings:
        if word.endswith(ending) and len(word) > len(ending) + 2:
            yield word.removesuffix(ending) + replacement


def read_departments() -> dict[str, list[list[str]]]:
    departments: dict[str, list[list[str]]] = {}
    for line in (FOLDER / "retail_words.txt").read_text().splitlines():
        if line.endswith(":"):
            shelves = departments[line[:-1]] = []
        elif line and not line.startswith("#"):
            shelves.append(line.split())
    return departments


def concreteness_of(words: list[str]) -> Array:
    """The share of each word's senses that are physical things. Senses seen in real text count more."""
    senses: defaultdict[str, Array] = defaultdict(lambda: np.zeros(2))
    for part in ("noun", "verb", "adj", "adv"):
        for synset in read_synsets(part).values():
            for name in synset.names:
                senses[name] += (synset.file in THINGS, 1)
    for line in (WORDNET / "cntlist.rev").read_text().splitlines():
        name, _, file, *_, count = re.split("[%: ]", line)
        senses[name] += np.array((int(file) in THINGS, 1)) * int(count) ** 0.5

    def share(word: str) -> float:
        for base in (word, *bases(word, PLURALS)):
            if base in senses:
                return senses[base][0] / senses[base][1]
        return 0 if any(base in senses for base in bases(word, PARTICIPLES)) else 0.5

    return np.array([share(word) for word in words])


def embed(words: list[str], tokenizer_path: str) -> Array:
    """The model's embedding of each word as a text of its own. A batch holds words of one length."""
    tokenizer = Tokenizer.from_file(tokenizer_path).compile()
    model = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"))
    pieces = [[piece for piece in tokenizer.encode(word).ids if piece] for word in words]
    lengths = np.array([len(word) for word in pieces])
    vectors = np.zeros((len(words), model.get_outputs()[0].shape[-1]), np.float32)
    for length in np.unique(lengths):
        rows = np.flatnonzero(lengths == length)
        for batch in np.array_split(rows, len(rows) // 256 + 1):
            ids = np.array([pieces[row] for row in batch])
            inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
            vectors[batch] = model.run(None, inputs)[0].mean(axis=1)
    vectors = unit(vectors)
    return unit(vectors - vectors.mean(axis=0))


def sense_vectors(vectors: Array, row_of: dict[str, int], nouns: dict[str, Synset]) -> Array:
    """For each word, the direction of the things it names: their names, definitions and broader kinds."""

    def direction(text: str) -> Array:
        words = [word for word in re.findall("[a-z]+", text) if word in row_of and word not in stop_words()]
        return unit(vectors[[row_of[word] for word in words]].sum(axis=0))

    senses = np.zeros_like(vectors)
    for synset in (synset for synset in nouns.values() if synset.file in THINGS):
        meaning, kind = direction(synset.definition), synset
        for weight in (1, 1, 0.5):
            meaning += weight * direction(" ".join(kind.names))
            kind = nouns[kind.parents[0]] if kind.parents else kind
        for name in synset.names:
            senses[rows_of(name, row_of)] += meaning * (FOOD_SENSE_WEIGHT if synset.file == FOOD else 1)
    return unit(senses)


def rows_of(word: str, row_of: dict[str, int]) -> list[int]:
    """The rows of a word and of its plural."""
    return sorted({row_of[form] for form in (word, word + "s") if form in row_of})


def shelf_vectors(vectors: Array, row_of: dict[str, int], departments: Iterable[list[list[str]]]) -> Array:
    """For each retail word, the pull of its shelf and its department."""
    pulls = np.zeros_like(vectors)
    for shelves in departments:
        rows = [[row for word in shelf for row in rows_of(word, row_of)] for shelf in shelves]
        centres = unit(np.array([vectors[shelf].sum(axis=0) for shelf in rows]))
        for shelf, centre in zip(rows, centres, strict=True):
            pulls[shelf] = SHELF_PULL * centre + DEPARTMENT_PULL * unit(centres.sum(axis=0))
    return pulls


def main() -> None:
    tokenizer_path = hf_hub_download(MODEL, "tokenizer.json")
    common = plain(json.loads(Path(tokenizer_path).read_text())["model"]["vocab"])
    spelt = [word for path in DICTIONARIES for word in path.read_text().split()]
    nouns, departments = read_synsets("noun"), read_departments()
    retail = {word for shelves in departments.values() for shelf in shelves for word in shelf}
    names = [name for synset in nouns.values() if synset.file in GOODS for name in synset.names]
    goods = plain(part for name in names for part in re.split("[-_]", name))

    # A rare inflection shares the row of its base.
    everything = common | retail | goods | plain(spelt) | {word + "s" for word in retail if word[-1] != "s"}
    row_of: dict[str, int] = {}
    words: list[str] = []
    for word in sorted(everything, key=lambda word: (len(word), word)):
        endings = [] if word in common or word in retail else PLURALS if word in goods else ENDINGS
        row_of[word] = next((row_of[base] for base in bases(word, endings) if base in row_of), len(words))
        if row_of[word] == len(words):
            words.append(word)

    vectors, concreteness = embed(words, tokenizer_path), concreteness_of(words)
    # The model sees a rare word only as pieces, so WordNet has more say on it.
    pull = SENSE_PULL * np.sqrt(concreteness) * [1 if word in common else 2 for word in words]
    vectors = unit(vectors + pull[:, None] * sense_vectors(vectors, row_of, nouns))
    del departments["other words"]
    vectors = unit(vectors + shelf_vectors(vectors, row_of, departments.values()))
    vectors -= vectors.mean(axis=0)
    vectors = unit(vectors @ principal_axes(vectors.T @ vectors, DIMENSIONS))

    # So that stemmed titles find their words: "batteri", "chees".
    stemmer = Stemmer.Stemmer("english")
    for word in sorted(retail) + words:
        row_of.setdefault(stemmer.stemWord(word), row_of[word])
    lookup = Lookup.of(keys_of(list(row_of)), np.array(list(row_of.values())))
    quantised = np.rint(vectors * 127 / np.abs(vectors).max()).astype(np.int8)
    save_arrays(WordTable(lookup, quantised), FOLDER / "starter")
    save_arrays(np.rint(concreteness * 255).astype(np.uint8), FOLDER / "concreteness")
    dictionary = "\n".join(sorted(plain(word for word in spelt if word.islower())))
    (FOLDER / "dictionary.txt.gz").write_bytes(gzip.compress(dictionary.encode(), mtime=0))
    print(f"{len(row_of):,} words in {len(words):,} rows of {DIMENSIONS} dimensions")


if __name__ == "__main__":
    main()
