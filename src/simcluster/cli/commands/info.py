from typing import Any

from simcluster import options
from simcluster.cli.inputs import open_index
from simcluster.cli.messages import end_progress, harmless
from simcluster.cli.shared import IndexFolder


def info(index: IndexFolder) -> None:
    """Describe an index, and check its files for damage.

    Example: `simcluster info products.simidx`
    """
    opened = open_index(index)
    settings = opened.settings
    facts = opened.info()._asdict() | {"seed": settings.seed}
    usual = options.Settings(settings.vectors, settings.fit).flattened()
    facts |= {name: value for name, value in settings.flattened().items() if value != usual[name]}
    facts["roles"] = [
        f"{role}={column}" for role, columns in opened.roles.items() for column in columns
    ] or None
    end_progress()
    for name, value in facts.items():
        print(f"{name.replace('_', ' '):<18}{harmless(_shown(value))}")


def _shown(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(str, value[:20])) + ", ..." * (len(value) > 20)
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "none" if value is None else f"{value:,}" if isinstance(value, int) else str(value)
