"""Counts and cells as messages and summaries show them."""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def shorten(text: str, length: int) -> str:
    """One line of at most `length` characters, with nothing that a terminal would act on."""
    line = " ".join(text[: 4 * length].split())
    line = "".join(character if character.isprintable() else "\ufffd" for character in line)
    return line if len(line) <= length else line[: length - 1] + "…"
