"""Putting rows into the categories that a catalogue already has."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from simcluster.arrays import Array, Strings
from simcluster.catalogue import Catalogue
from simcluster.classifier.confidence import Candidates, calibrate, confidence
from simcluster.classifier.features import features_of
from simcluster.classifier.model import Model, Training, numbered
from simcluster.errors import InputError
from simcluster.jobs.result import Origin, Origins, Result
from simcluster.options import Settings
from simcluster.tables import names
from simcluster.tables.families import families_of
from simcluster.tables.rows import Rows
from simcluster.tables.wording import counted
from simcluster.tables.write import Columns, beside
from simcluster.text.cleaning import clean
from simcluster.text.tokens import tokenize
from simcluster.vectors.encoder import Encoder
from simcluster.vectors.words import Lookup

SURE = 0.9  # the confidence from which a note counts rows as sure
# A row looks misfiled if another category has this confidence, and its own one's score is this far behind.
_MISFILED, _FAR_BEHIND = 0.3, 8.0
_MANY_STRANGERS = 0.02
_ENOUGH_HELD_OUT, _FEW_HELD_OUT = 2000, 50


class Prediction(NamedTuple):
    label: str  # empty for a row without text
    confidence: float  # the chance that the label is right
    second_label: str
    nearest_id: str  # of the nearest row of the catalogue that has the label
    nearest_title: str


@dataclass(repr=False, eq=False)
class Classified(Result):
    """Each row's own columns, then those of its `Prediction`."""

    rows: Rows
    predictions: list[Prediction]
    notes: list[str]
    statuses: list[str] | None = None  # for a catalogue's own rows: "blank" or "misfiled"

    def columns(self) -> Columns:
        ours: Columns = {
            name: [each[at] for each in self.predictions] for at, name in enumerate(Prediction._fields)
        }
        ours["confidence"] = np.array(ours["confidence"], float)
        return beside(self.rows.table, ours | ({} if self.statuses is None else {"status": self.statuses}))

    def __len__(self) -> int:
        return len(self.predictions)


class Classifier(NamedTuple):
    """All that classifying needs, as arrays that an index can keep."""

    encoder: Encoder
    vocabulary: Lookup
    model: Model
    calibration: Array
    categories: Strings  # commonest first
    ids: Strings  # of the examples
    titles: Strings
    notes: Strings

    def predict(self, rows: Rows, settings: Settings) -> list[Prediction]:
        new = Catalogue(rows, settings)
        examples = numbered(features_of(new.tokens, self.encoder), self.vocabulary)
        by_title = self.spell_out(self.model.candidates(examples))
        for at in (at for at, title in enumerate(new.titles) if not title.strip()):
            by_title[at] = Prediction("", 0.0, "", "", "")
        return [by_title[title] for title in new.distinct.of_row.tolist()]

    def spell_out(self, found: Candidates) -> list[Prediction]:
        labels = self.categories.to_list()
        best = [[labels[category] for category in column] for column in found.categories.T[:2].tolist()]
        second = best[1] if len(best) > 1 else [""] * len(best[0])
        nearest, has_nearest = found.nearest[:, 0].clip(0), (found.nearest[:, 0] >= 0).tolist()
        ids, titles = (
            [text * has for text, has in zip(texts.take(nearest), has_nearest, strict=True)]
            for texts in (self.ids, self.titles)
        )
        chances = confidence(self.calibration, found).round(4).tolist()
        return list(map(Prediction, best[0], chances, second, ids, titles))


Keep = Callable[[str, type[Classifier], Callable[[Catalogue], Classifier]], Classifier]


def classify(keep: Keep, rows: Rows, label: str, settings: Settings) -> Classified:
    """Label new rows. `keep` fits the classifier to the catalogue, or has it from an earlier call."""
    if not isinstance(label, str):
        raise InputError(f"--label names the column of categories, and cannot be {label!r}.")
    classifier = keep(f"classifier of {label}", Classifier, partial(_classifier_of, label=label))
    own = classifier.predict(rows, settings)
    predictions = [own[head] for head in _heads(rows).tolist()]
    notes = [*classifier.notes.to_list(), *_notes_on(predictions)]
    return Classified(rows, predictions, notes).with_origins(rows)


def audit(catalogue: Catalogue, label: str) -> Classified:
    """The catalogue's rows that have no label, then those that look misfiled, the surest first.

    Each labelled row is judged by a model that has not seen its title.
    """
    known = _Labelled.of(catalogue, label)
    classifier, tried, held_out = _fit(catalogue, known, every_fold=True)
    # A shop files a product once, and leaves the category of its variants blank.
    blanks = np.flatnonzero((known.of_row < 0) & (_heads(catalogue.rows) == np.arange(len(known.of_row))))
    predictions = classifier.predict(catalogue.rows.take(blanks), catalogue.settings)

    place_of_title = np.full(len(catalogue.distinct.counts), -1)
    place_of_title[catalogue.distinct.of_row[known.rows[held_out]]] = np.arange(len(held_out))
    places = place_of_title[catalogue.distinct.of_row]
    judged = np.flatnonzero((known.of_row >= 0) & (places >= 0))
    found = tried.take(places[judged])
    chances = confidence(classifier.calibration, found)
    # A row is doubted, whatever its score, if most rows with its title are in another category.
    outvoted = known.of_row[judged] != known.of_row[known.rows[held_out]][places[judged]]
    behind = np.where(outvoted, np.maximum(found.behind, _FAR_BEHIND), found.behind)
    elsewhere = (found.categories[:, 0] != known.of_row[judged]) & (chances >= _MISFILED)
    doubted = np.flatnonzero(elsewhere & (behind >= _FAR_BEHIND))
    doubted = doubted[(-behind[doubted]).argsort(kind="stable")]

    listed = np.append(blanks, judged[doubted])
    counts = (
        f"Listed {counted(len(blanks), 'row')} without a label, and {len(doubted):,} that may be misfiled."
    )
    result = Classified(
        catalogue.rows.take(listed),
        predictions + classifier.spell_out(found.take(doubted)),
        [*classifier.notes.to_list(), counts],
        ["blank"] * len(blanks) + ["misfiled"] * len(doubted),
    )
    result.origins = Origins(Origin(catalogue.rows, listed))
    return result


def _heads(rows: Rows) -> Array:
    """For each row, the row that stands for its whole product: its parent, its titled row or itself."""
    product, parent = families_of(rows)
    variants = np.flatnonzero((parent >= 0) & (parent < len(rows)))
    variants = variants[np.array([bool(title.strip()) for title in rows.titles.take(parent[variants])], bool)]
    heads = np.arange(len(rows))
    heads[variants] = parent[variants]
    return heads[product]


class _Labelled(NamedTuple):
    """A catalogue's categories, and one example for each distinct title that has a label."""

    categories: list[str]  # commonest first, each in its commonest spelling
    of_row: Array  # -1 for a blank
    rows: Array  # of the examples: the first with the title's commonest label

    @classmethod
    def of(cls, catalogue: Catalogue, label: str) -> "_Labelled":
        label = names.resolve(label, catalogue.rows.table.column_names)
        if label in catalogue.rows.text_columns:
            raise InputError(f"The column {label!r} is read as the titles. Name the titles with --text.")
        cells = catalogue.rows.column(label)
        categories: list[str] = []
        numbers, by_key = {}, {"": -1}
        for cell, _ in sorted(Counter(cells).items(), key=lambda each: (-each[1], each[0])):
            if (key := " ".join(cell.casefold().split())) not in by_key:
                by_key[key] = len(categories)
                categories.append(cell.strip())
            numbers[cell] = by_key[key]
        of_row, titles = np.fromiter(map(numbers.__getitem__, cells), np.int64), catalogue.distinct.of_row
        usable = np.flatnonzero((of_row >= 0) & (np.diff(catalogue.tokens.offsets)[titles] > 0))
        if not len(usable):
            raise InputError(f"No row has both a title and a value in {label!r} to learn from.")
        pairs = titles[usable] * np.int64(len(categories)) + of_row[usable]
        _, first, counts = np.unique(pairs, return_index=True, return_counts=True)
        ranked = usable[first[np.lexsort((-counts, titles[usable[first]]))]]
        return cls(categories, of_row, ranked[np.diff(titles[ranked], prepend=-1) != 0])


def _classifier_of(catalogue: Catalogue, label: str) -> Classifier:
    return _fit(catalogue, _Labelled.of(catalogue, label), every_fold=False)[0]


def _fit(catalogue: Catalogue, known: _Labelled, *, every_fold: bool) -> tuple[Classifier, Candidates, Array]:
    """Also gives the examples that were held out, and how they were judged."""
    rows, settings = catalogue.rows, catalogue.settings
    titles, labels = rows.titles.take(known.rows), known.of_row[known.rows]
    # A category's name is one more example of it, unless it is only a number.
    named = [at for at in np.unique(labels).tolist() if any(map(str.isalpha, known.categories[at]))]
    tokens = tokenize(clean(titles + [known.categories[at] for at in named], settings.cleaning))
    features = features_of(tokens, catalogue.encoder)
    training = Training.of(features, np.append(labels, named).astype(np.int64), len(titles), settings.seed)
    folds = training.folds()
    if folds and not every_fold:
        folds = folds[: -(-_ENOUGH_HELD_OUT // len(folds[0]))]
    model, tried = training.fit_and_try(folds)
    held_out = np.concatenate([np.zeros(0, np.int64), *folds])
    # The share of titles that are alone in their category estimates that of new rows that fit none.
    strangers = float(np.mean(np.bincount(labels)[labels] == 1))
    calibration = calibrate(tried, labels[held_out], strangers)
    note = _accuracy(tried.categories[:, 0] == labels[held_out], confidence(calibration, tried), strangers)
    learnt = f"Learnt {len(np.unique(labels)):,} categories from {len(titles):,} distinct titles."
    texts = known.categories, rows.ids.take(known.rows), titles, [learnt, note]
    classifier = Classifier(
        catalogue.encoder, training.vocabulary, model, calibration, *map(Strings.of, texts)
    )
    return classifier, tried, held_out


def _accuracy(right: Array, chances: Array, strangers: float) -> str:
    if not len(right):
        return "No category has two titles, so the accuracy is unknown and the confidence is only a guide."
    note = f"Expect an accuracy of about {right.mean() * (1 - strangers):.0%}."
    note += f" In a test on {len(right):,} of the catalogue's titles, {right.mean():.0%} got the right label."
    if len(right) < _FEW_HELD_OUT:
        note += " That is a small test, so the accuracy and the confidence are only a guide."
    elif (sure := chances >= SURE).any():
        note += f" {sure.mean():.0%} had a confidence of {SURE} or more,"
        note += f" and {right[sure].mean():.0%} of those were right."
    if strangers >= _MANY_STRANGERS:
        note += f" The estimate is lower because about {strangers:.0%} of new rows may need a new category."
    return note


def _notes_on(predictions: list[Prediction]) -> list[str]:
    blank = sum(not each.label for each in predictions)
    sure = sum(each.confidence >= SURE for each in predictions)
    notes = [f"Of {counted(len(predictions), 'row')}, {sure:,} got a confidence of {SURE} or more."]
    return notes + [f"Rows that have no title, and so no label: {blank:,}."] * (blank > 0)
