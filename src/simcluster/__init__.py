"""Search, deduplicate, match and cluster product titles with GloVe and FAISS."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from simcluster.errors import InputError as InputError
    from simcluster.errors import SimclusterError as SimclusterError
    from simcluster.errors import StoreError as StoreError
    from simcluster.errors import UnknownIdError as UnknownIdError
    from simcluster.estimators import Clusterer as Clusterer
    from simcluster.estimators import TitleVectorizer as TitleVectorizer
    from simcluster.index import Index as Index
    from simcluster.options import Baseline as Baseline
    from simcluster.options import Cleaning as Cleaning
    from simcluster.parallel import set_threads as set_threads
    from simcluster.store.records import Item as Item

# Each name is imported on first use, so that `simcluster --help` loads no numeric library.
_MODULES = {
    "Baseline": "options",
    "Cleaning": "options",
    "Clusterer": "estimators",
    "Index": "index",
    "InputError": "errors",
    "Item": "store.records",
    "SimclusterError": "errors",
    "StoreError": "errors",
    "TitleVectorizer": "estimators",
    "UnknownIdError": "errors",
    "set_threads": "parallel",
}
__all__ = list(_MODULES)

if not TYPE_CHECKING:  # a type checker would accept every misspelt name

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module 'simcluster' has no attribute {name!r}")
        return getattr(import_module(f"simcluster.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
