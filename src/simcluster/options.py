"""The choices and defaults that `--help` shows, and the settings of an index.

Every other constant stands in the module that uses it. `--help` imports this one, so it imports nothing
numeric.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Literal, get_args

from simcluster.errors import InputError

Method = Literal["hybrid", "glove", "tfidf"]
Level = Literal["same", "variant"]
Task = Literal["clusters", "duplicates"]
Algorithm = Literal["kmeans", "kmedians", "kmedoids", "hierarchical", "dbscan", "gmm", "categories"]
Droppable = Literal["numbers", "units", "colours", "brands", "stopwords", "links", "emoticons"]
Role = Literal["barcode", "code", "brand", "option", "price", "description", "category"]
# {"barcode": "EAN", "option": ["Size", "Colour"], "price": None}, or the same as (role, column) pairs.
Roles = Mapping[str, str | Sequence[str] | None] | Iterable[tuple[str, str]]
RolePairs = tuple[tuple[str, str], ...]

NO_COLUMN = "none"  # in place of a column's name: a role is switched off, and ids are row numbers
METHOD: Method = "hybrid"
CLUSTER_METHOD: Method = "glove"
ALGORITHM: Algorithm = "kmeans"
LEVEL: Level = "same"
TASK: Task = "clusters"
HITS = 10
SEED = 0
HOST = "127.0.0.1"
PORT = 8000

# The least score at which two titles count as one product: in one catalogue, and among offers.
THRESHOLDS: dict[Method, float] = {"hybrid": 0.5, "glove": 0.999, "tfidf": 0.98}
OFFERS_THRESHOLDS: dict[Method, float] = {"hybrid": 0.5, "glove": 0.96, "tfidf": 0.5}

WORKDIR = "simcluster-work"
DIVERSE_LEVEL: Level = "variant"
API_KEY_VARIABLE = "SIMCLUSTER_API_KEY"


@dataclass(frozen=True)
class Cleaning:
    """What is taken out of each title, and each query, before it is indexed."""

    extract: str | None = None
    drop: tuple[Droppable, ...] = ()
    brands: tuple[str, ...] = ()
    stem: str | None = None

    def __post_init__(self) -> None:
        for name in ("drop", "brands"):  # a lone string would be read letter by letter
            given = getattr(self, name)
            object.__setattr__(self, name, (given,) if isinstance(given, str) else tuple(given))


@dataclass(frozen=True)
class Baseline:
    """The settings of the TF-IDF baseline."""

    tokens: Literal["simcluster", "sklearn"] = "simcluster"
    analyzer: Literal["word", "char"] = "word"
    ngrams: tuple[int, int] = (1, 1)
    min_df: float = 1
    max_df: float = 1.0
    max_features: int | None = None
    binary: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.ngrams, tuple | list) or len(self.ngrams) != 2:
            raise InputError(f"ngrams is a range, such as (1, 2), not {self.ngrams!r}.")
        object.__setattr__(self, "ngrams", tuple(self.ngrams))


@dataclass(frozen=True)
class Settings:
    """How an index is built. It is stored with the index."""

    vectors: str = "starter"
    fit: bool = True
    seed: int = SEED
    cleaning: Cleaning = Cleaning()
    baseline: Baseline = Baseline()
    roles: RolePairs = ()  # the user's own (role, column) pairs; other roles are found
    titles_only: bool = False
    reserved: tuple[str, ...] = ()  # columns that the user named for another use, and that get no role

    def __post_init__(self) -> None:
        object.__setattr__(self, "roles", role_pairs(self.roles))
        object.__setattr__(self, "reserved", tuple(self.reserved))
        object.__setattr__(self, "seed", whole_number("The seed", self.seed, 0, 2**31 - 1))
        for given, kind in ((self.cleaning, Cleaning), (self.baseline, Baseline)):
            if not isinstance(given, kind):
                raise InputError(f"{kind.__name__.lower()} must be a {kind.__name__}(...), not {given!r}.")

    def flattened(self) -> dict[str, Any]:
        """Each setting under the name of its option."""
        every = vars(self) | vars(self.cleaning) | vars(self.baseline)
        return {name: every[name] for name in every if name not in ("cleaning", "baseline", "reserved")}


def spell(name: str, value: Any) -> str:
    """A setting as an option, for messages."""
    flag = name.replace("_", "-")
    if value is True or (name == "fit" and value is False):
        return f"--{'no-' * (not value)}{flag}"
    if value is None or value is False or value == ():
        return f"no --{'role' if name == 'roles' else flag}"
    if name == "roles":
        return " ".join(f"--role {f'{role}={column}'!r}" for role, column in value)
    text = ",".join(map(str, value))[:60] if isinstance(value, tuple) else value
    return f"--{flag} {text!r}"


def role_pairs(roles: Roles | None) -> RolePairs:
    """A user's roles as (role, column) pairs. Only "option" may have several columns."""
    given: Any = roles.items() if isinstance(roles, Mapping) else roles or ()
    given = list(given) if isinstance(given, Iterable) else [given]
    if not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in given):
        raise InputError(f"roles gives each role its column, as in {{'barcode': 'EAN'}}, not {roles!r}.")
    pairs: list[tuple[str, str]] = []
    for role, columns in given:
        check_choice("A role", role, Role)
        listed = (columns or [None]) if isinstance(columns, tuple | list) else [columns]
        pairs += [(role, NO_COLUMN if column is None else str(column)) for column in listed]
    pairs = list(dict.fromkeys(pairs))
    for role in get_args(Role):
        columns = [column for each, column in pairs if each == role]
        if len(columns) > 1 and (role != "option" or NO_COLUMN in columns):
            raise InputError(f"The role {role} is given both {columns[0]!r} and {columns[1]!r}. Give one.")
    return tuple(pairs)


def overruled(roles: RolePairs, by: RolePairs) -> RolePairs:
    """Both sets of roles. Where both name a role or a column, `by` stands."""
    named, used = {role for role, _ in by}, {column for _, column in by} - {NO_COLUMN}
    return (*((role, column) for role, column in roles if role not in named and column not in used), *by)


def check_choice(name: str, value: str, choices: Any) -> None:
    """Refuse a value that is not one of a `Literal` type's."""
    if value not in get_args(choices):
        raise InputError(f"{name} must be one of {', '.join(get_args(choices))}, not {value!r}.")


def whole_number(name: str, value: Any, least: int, most: int) -> int:
    if not (isinstance(value, Integral) and least <= int(value) <= most):
        raise InputError(f"{name} must be from {least} to {most:,}, not {value!r}.")
    return int(value)


def check_threshold(threshold: float | None) -> None:
    if threshold is not None and not (isinstance(threshold, Real) and 0 <= threshold <= 1):
        raise InputError(f"The threshold must be from 0 to 1, not {threshold!r}.")
