"""Writing a report: a page, and beside it each table and plot as a file."""

import html
import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from dimseg.errors import inform
from dimseg.formats.base.output import InputFiles, atomic_write, write_csv
from dimseg.formats.tables.feature_table import table_writer
from dimseg.report.blocks import Block, Figure, Fold, Grid, Page, Plot, Widget
from dimseg.report.latex import as_latex
from dimseg.report.pages.rendering import render

_PAGE = "report.html"
_OWN_FILE = re.compile(r'<a href="((?:tables/)?[\w.-]+\.(?:csv|tex|svg|json))"')


def write_report(page: Page, folder: Path, run: dict[str, Any], inputs: Collection[Path]) -> None:
    """``run`` says how to repeat it. Files of an earlier report in the folder are removed."""
    writers: dict[str, Callable[[Path], object]] = {}
    stems: dict[str, str] = {}
    blocks = list(_flatten(page.blocks))
    for grid in (block for block in blocks if isinstance(block, Grid)):
        stem = "tables/" + re.sub(r"[^\w.-]+", "-", grid.name)[:100]
        if stem.casefold() in map(str.casefold, stems.values()):
            stem += f"-{len(stems)}"
        stems[grid.name] = stem
        writers[f"{stem}.csv"] = partial(_write_grid, grid)
        writers[f"{stem}.tex"] = partial(_write_text, as_latex(grid))
    for plot in (block for block in blocks if isinstance(block, Plot)):
        writers[f"{plot.name}.svg"] = partial(_write_text, plot.svg)
    for name, frame in page.frames.items():
        writers[name] = partial(table_writer(Path(name)), frame)
    writers["run.json"] = partial(_write_text, json.dumps(run, indent=1) + "\n")
    text = render("report.html", title=page.title, page=page, stems=stems, run=run)
    writers[_PAGE] = partial(_write_text, text)

    stale, input_files = _list_earlier_files(folder) - writers.keys(), InputFiles(inputs)
    # Stale files go first: where names ignore case, one of them could be a new file's twin.
    with atomic_write([folder / name for name in writers], inputs) as drafts:
        for write, draft in zip(writers.values(), drafts, strict=True):
            write(draft)
        for path in (folder / name for name in stale):
            if path not in input_files:
                path.unlink(missing_ok=True)
    inform(f"The report is {folder / _PAGE}.")


def _flatten(blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        yield block
        if isinstance(block, Fold):
            yield from _flatten(block.blocks)
        elif isinstance(block, Widget):
            yield from block.tables


def _list_earlier_files(folder: Path) -> set[str]:
    """A report links to every file that it wrote, and to no other."""
    path = folder / _PAGE
    text = path.read_text("utf-8", errors="replace") if path.is_file() else ""
    return set(map(html.unescape, _OWN_FILE.findall(text) if "· dimseg</title>" in text else ()))


def _write_text(text: str, path: Path) -> None:
    path.write_text(text, encoding="utf-8", errors="backslashreplace")


def _write_grid(grid: Grid, path: Path) -> None:
    above = grid.above or [""] * len(grid.header)
    header = [": ".join(filter(None, pair)) for pair in zip(above, grid.header, strict=True)]
    write_csv(path, header, ([_plain(cell) for cell in row] for row in grid.rows))


def _plain(cell: str) -> str | float:
    if not isinstance(cell, Figure):
        return cell
    return int(cell.value) if cell.value.is_integer() else cell.value
