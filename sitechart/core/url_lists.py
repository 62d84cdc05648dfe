"""The URLs in a text file that has one on each line, or in a spreadsheet's CSV that has a column of them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile

from sitechart.core.text import one_line

_URL = re.compile(r"(?:https?://|www\.)[^\s\"][^\t\"]*+", re.IGNORECASE)
_PATH = re.compile(r"/(?!/)[^\t\"]*+")
_WHOLE_LINE = re.compile(r"#.*|(?!.*[,;](?:https?:|/))[^\s\"]++")
_NAMES_THE_OLD = re.compile(r"\b(?:old|from|source|before|alt|ancien)", re.IGNORECASE)
_SAMPLE = 200  # rows


def read_url_list(text: str, is_named_as_text: bool) -> Iterator[str]:
    """Each URL, or each path from the root. Raises ValueError for a row without one, after yielding all the others."""
    lines = list(io.StringIO(text, newline=None))
    # A comma may be part of a URL, and only the file's name can tell.
    is_plain = is_named_as_text and all(_WHOLE_LINE.fullmatch(line.strip()) for line in lines if "/" in line)
    try:
        rows = list(_rows(lines, "\t" if is_plain else _delimiter(lines)))
    except csv.Error as error:
        raise ValueError(f"it is no list of URLs, and no CSV ({error})") from None
    column = _column([cells for _, cells in rows[:_SAMPLE]])
    cells = [(number, "".join(row[column : column + 1])) for number, row in rows]
    in_a_table = {number for number, row in rows if len(row) > 1}
    first = next((at for at, (_, cell) in enumerate(cells) if _is_address(cell)), 0)
    has_heading = first == 1 or any(len(row) > 1 for _, row in rows[:first])
    fault = ""
    for number, cell in cells[first if has_heading else 0 :]:
        if "\ufffd" in cell:
            fault = fault or f"line {number} is not UTF-8; save the file as UTF-8"
        elif _is_address(cell):
            yield "https://" + cell if cell[:4].lower() == "www." else cell
        elif cell and (number not in in_a_table or re.search("[./]", cell)):  # and no label, such as "Total"
            fault = fault or f"line {number} is not a URL that starts with https://: {one_line(cell, 60)}"
    if fault:
        raise ValueError(fault)


def _is_address(cell: str) -> bool:
    return bool(_URL.fullmatch(cell) or _PATH.fullmatch(cell))


def _rows(lines: list[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each with its line's number. Comments and empty rows are left out."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    for row in reader:
        cells = [cell.strip().strip("\u200b") for cell in row]
        if any(cells) and not (cells[0].startswith("#") and not any(map(_is_address, cells))):
            yield reader.line_num, cells


def _delimiter(lines: list[str]) -> str:
    """By the lines that may hold a URL, since a title above them has no columns. A plain list has no tab either."""
    sample = "".join(line for line in lines[:_SAMPLE] if "/" in line)
    try:
        return csv.Sniffer().sniff(sample, "\t;,").delimiter
    except csv.Error:
        return "\t"


def _column(rows: list[list[str]]) -> int:
    """The first of those that have the most URLs, unless a heading names another as the old ones."""
    counts = Counter(at for cells in rows for at, cell in enumerate(cells) if _is_address(cell))
    full = sorted(at for at, count in counts.items() if 2 * count > max(counts.values()))
    *_, headings = [[], *takewhile(lambda cells: not any(map(_is_address, cells)), rows)]  # a title may be above them
    old = [at for at, heading in enumerate(headings) if at in full and _NAMES_THE_OLD.search(heading)]
    return [*old, *full, 0][0]
