"""Options in messages. They are written as on the command line, and respelt here for Python callers."""

import logging
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, TypeVar, cast

Job = TypeVar("Job", bound=Callable[..., Any])

# Every other option is a keyword argument of its own name.
_FLAGS = (
    "baseline", "binary", "diverse", "fit", "offers", "one-to-one", "original-columns", "read-only",
    "replace", "save", "strict", "titles-only",
)  # fmt: skip
_PYTHON = {
    **{name: f"{name.replace('-', '_')}=True" for name in _FLAGS},
    **{name: f"{name.replace('-', '_')}()" for name in ("doubtful", "id-map", "keep-one", "pairs", "report")},
    "no-fit": "fit=False",
    "role": "roles=",
    "show": "columns=",
    "right-role": "right_roles=",
    "right-text": "text=",
    "right-id": "id=",
    "right-sheet": "sheet=",
}
_QUOTED = r"""(?<!\w)(?:'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*")"""
_WORDS = "none|hybrid|glove|tfidf|same|variant|clusters|duplicates|starter"
_OPTION = re.compile(
    rf"""{_QUOTED} | \bsimcluster\ (?:[a-z-]+\ )[^\n]*?(?:\.\ |$)  # users' text and whole commands stay
    | (?<![^\s(]) --(?P<name>[a-z]+(?:-[a-z]+)*) (?![\w/=-]|\.\w)
      (?:\ (?:(?P<value>{_QUOTED}|\d+(?:\.\d+)?\b|[A-Z]{{2,}}(?:=[A-Z]+)?\b)
             |(?P<word>(?:[\w.]+\.[a-z]+|{_WORDS}|\w+[=:]\w+)\b)))?""",
    re.VERBOSE,
)

_on_command_line = False


@contextmanager
def command_line() -> Iterator[None]:
    """Leave messages as they are written."""
    global _on_command_line
    before, _on_command_line = _on_command_line, True
    try:
        yield
    finally:
        _on_command_line = before


def for_caller(message: str) -> str:
    """In Python, "add --offers or --id none" becomes "add offers=True or id='none'"."""
    return message if _on_command_line or "--" not in message else _OPTION.sub(_in_python, message)


def in_notes(job: Job) -> Job:
    """Respell the notes of a job's result."""

    @wraps(job)
    def respelling(*arguments: Any, **keywords: Any) -> Any:
        result = job(*arguments, **keywords)
        result.notes = list(map(for_caller, result.notes))
        return result

    return cast(Job, respelling)


def _in_python(found: re.Match[str]) -> str:
    name = found["name"]
    if name is None:
        return found[0]
    spelt = _PYTHON.get(name, f"{name.replace('-', '_')}=")
    if not spelt.endswith("="):
        return spelt + found[0][len(name) + 2 :]
    value = found["value"] or (repr(found["word"]) if found["word"] else "")
    if name.endswith("role") and "=" in value:
        role, _, column = value.strip("'\"").partition("=")
        value = repr({role: column})
    return spelt + value


def _respell(record: logging.LogRecord) -> bool:
    if (message := for_caller(record.getMessage())) != record.getMessage():
        record.msg, record.args = message, ()
    return True


logging.getLogger("simcluster").addFilter(_respell)
