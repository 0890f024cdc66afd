"""Telling a quoted cell from a title that merely begins with a quotation mark."""

import re


def mend_quotes(data: bytes, delimiter: str, width: int) -> tuple[bytes, str]:
    """Quote the cells whose opening mark is part of the text, and would swallow the rows after it.

    Also returns a warning, if some quotes enclose lines that each look like a row of `width` cells.
    CSV has rules, so there they count as one cell. Many TSV files have no quoting, so there they are rows.
    """
    if b'"' not in data:
        return data, ""
    mark = re.escape(delimiter.encode())
    start = rb"(?:(?<![^%b\r\n])|(?<=%b ))" % (mark, mark)
    end = rb"(?= *(?:[%b\r\n]|\Z))" % mark
    on_one_line = rb'"[^"\r\n]*+(?:""[^"\r\n]*+)*"' + end
    sound = re.compile(rb'(?:[^"]++|%b%b|(?<=[^%b\r\n])"){0,1000}' % (start, on_one_line, mark))
    on_many_lines = re.compile(rb'"[^"]*+(?:""[^"]*+)*"' + end)
    bare = re.compile(rb"[^%b\r\n]*" % mark)
    line_end = b"\n" if b"\n" in data else b"\r"

    def end_of(pattern: re.Pattern[bytes], at: int) -> int:
        return match.end() if (match := pattern.match(data, at)) else at

    def holds_whole_rows(start: int, stop: int) -> bool:
        first, last = data.rfind(line_end, 0, start) + 1, data.find(line_end, stop)
        lines = data[first : last if last >= 0 else None].splitlines()
        return width > 1 and all(line.count(delimiter.encode()) == width - 1 for line in lines)

    pieces, copied, at, doubt = [], 0, 0, ""
    while at < len(data):
        if (stop := end_of(sound, at)) == at:
            stop = end_of(on_many_lines, at)
            if stop > at and holds_whole_rows(at, stop):
                stop = at if delimiter == "\t" else stop
                doubt = doubt or (
                    f"quotes from line {data.count(line_end, 0, at) + 1:,} enclose what look like rows. "
                    f"They were read as {'rows' if stop == at else 'one cell'}; check that this is right."
                )
            if stop == at:
                stop = end_of(bare, at)
                pieces += [data[copied:at], b'"', data[at:stop].replace(b'"', b'""'), b'"']
                copied = stop
        at = stop
    return b"".join([*pieces, data[copied:]]), doubt
