"""From a path to its bytes, and from bytes to UTF-8."""

import codecs
import gzip
import io
import logging
import re
import sys
import zlib
from pathlib import Path
from typing import IO

from simcluster.errors import InputError
from simcluster.tables import limits

log = logging.getLogger("simcluster")

# What spreadsheets and shop systems save. A few accents fit dozens of rarer code pages equally well.
_LIKELY_ENCODINGS = [
    *("cp1252", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1250", "cp1251", "cp1253", "cp1254"),
    *("cp1255", "cp1256", "cp874", "cp932", "gb18030", "cp949", "big5"),
]
_DECLARED = re.compile(rb"""\s*<\?xml[^>]*\sencoding=["']([\w.-]+)["']""")


def read_bytes(path: Path, name: str) -> bytes:
    """The bytes of a file, or of standard input for "-", unpacked if they are gzipped."""
    if str(path) == "-":
        data = _drain(sys.stdin.buffer, name)
    else:
        limits.check_size(path.stat().st_size, name)
        with path.open("rb") as file:
            data = _drain(file, name)
    if not data.startswith(b"\x1f\x8b"):
        return data
    try:
        return _drain(gzip.open(io.BytesIO(data)), name, len(data))
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise InputError(f"{name} is a damaged gzip file ({error}). Copy or export it again.") from error


def _drain(file: IO[bytes] | gzip.GzipFile, name: str, packed: int | None = None) -> bytes:
    data = io.BytesIO()
    while block := file.read(1 << 24):
        limits.check_size(data.tell() + len(block), name, packed)
        data.write(block)
    return data.getvalue()


def declared_encoding(data: bytes) -> str | None:
    """The encoding that an XML file states. One that can be read as ASCII is not UTF-16, whatever it says."""
    found = _DECLARED.match(data)
    return found[1].decode() if found and not found[1].lower().startswith((b"utf-16", b"utf-32")) else None


def to_utf8(data: bytes, name: str, encoding: str | None) -> bytes:
    """The same text as UTF-8 without a byte-order mark."""
    encoding = encoding or _encoding_of(data, name)
    try:
        return data.decode(encoding).encode().removeprefix(codecs.BOM_UTF8)
    except LookupError as error:
        raise InputError(f"{encoding!r} is not an encoding. Try utf-8, utf-16 or cp1252.") from error
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(
            f"Line {line:,} of {name} is not {encoding} text. Mend it, or name the encoding with --encoding."
        ) from error


def _encoding_of(data: bytes, name: str) -> str:
    if b"\0" not in data[:4] and (data.isascii() or _is_mostly_utf8(data)):
        return "utf-8"
    from charset_normalizer import from_bytes

    matches = from_bytes(data, cp_isolation=_LIKELY_ENCODINGS, preemptive_behaviour=False)
    if (best := matches.best()) is None:
        raise InputError(f"{name} is not text in a common encoding. If it is text, name its --encoding.")
    # Most Western text fits the Central European code page as well, and is by far the commoner.
    western = next((match for match in matches if "cp1252" in match.could_be_from_charset), None)
    is_tie = western and western.chaos < best.chaos + 0.05 and western.coherence > best.coherence - 0.1
    encoding = "cp1252" if is_tie and best.multi_byte_usage < 0.2 else best.encoding
    log.info("Reading %s as %s. If letters look wrong, name its --encoding.", name, encoding)
    return encoding


def _is_mostly_utf8(data: bytes) -> bool:
    """A few bad bytes in UTF-8 are damage to report. Read in a code page, every accent would be garbled."""
    text = data.decode(errors="ignore")
    lost = len(data) - len(text.encode())
    return len(text) - len(text.encode("ascii", "ignore")) > 2 * lost or not lost
