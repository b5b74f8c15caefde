"""Blocks as text. A figure is never cut short, however narrow the terminal."""

import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator

from rich.cells import cell_len

from dimseg.report.blocks import Block, Grid, Heading
from dimseg.report.content import blocks_of

_WIDEST = 100
_BOLD, _DIM, _PLAIN = "\x1b[1m", "\x1b[2m", "\x1b[0m"
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def as_text(result: object) -> str:
    return "\n".join(text for text, _ in _lines(blocks_of(result), _WIDEST)).strip("\n")


def show(result: object) -> None:
    """Print a result, with emphasis where standard output is a terminal."""
    styled = sys.stdout.isatty()
    width = min(shutil.get_terminal_size().columns, _WIDEST) if styled else _WIDEST
    for number, (text, style) in enumerate(_lines(blocks_of(result), width)):
        if number or text:
            text = printable(text)
            print(f"{style}{text}{_PLAIN}" if styled and style else text)


def printable(text: str) -> str:
    """A transcript's words must not drive the terminal."""
    return _CONTROL.sub("\ufffd", text)


def _lines(blocks: Iterable[Block], width: int) -> Iterator[tuple[str, str]]:
    for block in blocks:
        if isinstance(block, Heading):
            yield "", ""
            yield block.text, _BOLD
        elif isinstance(block, Grid):
            header, *rows = _aligned(block)
            yield header, _DIM
            yield from ((row, "") for row in rows)
        elif block.style == "verbatim":
            yield block.text, ""
        else:
            if block.style == "finding":
                yield "", ""
            wrapped = textwrap.fill(
                block.text, width, break_long_words=False, break_on_hyphens=False
            )
            yield wrapped, {"finding": _BOLD, "note": _DIM}.get(block.style, "")


def _aligned(grid: Grid) -> list[str]:
    rows = [grid.header, *grid.rows]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    def padded(index: int, cell: str) -> str:
        padding = " " * (widths[index] - cell_len(cell))
        return cell + padding if index < grid.n_labels else padding + cell

    return ["  " + "  ".join(padded(*each) for each in enumerate(row)).rstrip() for row in rows]
