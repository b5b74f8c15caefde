"""A study's report: a page with the finding first, and files of tables and figures."""

import json
import re
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from markupsafe import Markup

from dimseg.classifiers.registry import BASELINES
from dimseg.experiments.compare import Comparison
from dimseg.experiments.evaluate import Evaluation
from dimseg.experiments.rules import Rules
from dimseg.formats.base.output import atomic_write, write_csv
from dimseg.formats.tables.feature_table import table_writer
from dimseg.report import experiments
from dimseg.report.blocks import Grid, percent, points
from dimseg.report.content import blocks_of
from dimseg.report.pages.figures import Dot, dot_plot
from dimseg.report.pages.matrices import in_context, target_matrices, word_matrices
from dimseg.report.pages.rendering import render

Study = Comparison | Evaluation | Rules

_LATEX = str.maketrans(
    {mark: f"\\{mark}" for mark in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "^": r"\^{}",
        "~": r"\~{}",
        "<": "$<$",
        ">": "$>$",
        "[": "{[}",
        "]": "{]}",
    }
)


def write_report(
    result: Study, folder: Path, run: dict[str, Any], inputs: Collection[Path]
) -> None:
    page = _page(result)
    frames = {"results.csv": result.table} | (
        {} if isinstance(result, Rules) else {"predictions.csv": result.predictions}
    )
    texts = {page["figure_name"]: page["figure"], "run.json": json.dumps(run, indent=1) + "\n"}
    writers: dict[str, Callable[[Path], object]] = {}
    for grid in _grids(result):
        name = re.sub(r"[^\w.-]+", "-", grid.name)
        texts[f"tables/{name}.tex"] = latex(grid)
        writers[f"tables/{name}.csv"] = lambda path, grid=grid: write_csv(
            path, grid.header, grid.rows
        )  # type: ignore[misc]
    for name, frame in frames.items():
        writers[name] = lambda path, frame=frame: table_writer(path)(frame, path)  # type: ignore[misc]
    names = sorted([*texts, *writers])
    texts["report.html"] = render(
        "report.html",
        **page | {"figure": Markup(page["figure"])},
        finding=result.finding,
        run=run,
        files=names,
    )
    names.append("report.html")
    with atomic_write([folder / name for name in names], inputs) as paths:
        for name, path in zip(names, paths, strict=True):
            if name in texts:
                path.write_text(texts[name], encoding="utf-8")
            else:
                writers[name](path)


def latex(grid: Grid) -> str:
    """A tabular for the booktabs package."""
    header, *rows = (
        " & ".join(cell.strip().translate(_LATEX) for cell in row) + r" \\"
        for row in (grid.header, *grid.rows)
    )
    columns = "l" * grid.n_labels + "r" * (len(grid.header) - grid.n_labels)
    return "\n".join(
        [
            rf"\begin{{tabular}}{{{columns}}}",
            r"\toprule",
            header,
            r"\midrule",
            *rows,
            r"\bottomrule",
            r"\end{tabular}",
            "",
        ]
    )


def _grids(result: Study) -> list[Grid]:
    grids = [block for block in blocks_of(result) if isinstance(block, Grid)]
    if isinstance(result, Rules):
        header = ["if", "then", "covered", "errors", "folds", "held out", "held-out errors"]
        for each in result.sets:
            counts = (
                (r.covered, r.errors, r.folds_found, r.held_out_covered, r.held_out_errors)
                for r in each.rules
            )
            grids.append(
                Grid(
                    each.dimension,
                    header,
                    [
                        [r.premise, r.label, *map(str, n)]
                        for r, n in zip(each.rules, counts, strict=True)
                    ],
                    2,
                )
            )
    if isinstance(result, Comparison):
        header = [
            "dimension",
            "classifier",
            "always none",
            "uniform",
            "split",
            "per-dimension",
            "gain",
            "low",
            "high",
        ]
        rows = [
            [
                each.dimension,
                name,
                percent(each.always_none),
                *(percent(c.words.accuracy) for c in row.values()),
                *map(points, each.differences[name][1:]),
            ]
            for each in result.dimensions
            for name, row in each.conditions.items()
        ]
        grids.append(Grid("word-accuracy", header, rows, 2))
    return grids


def _page(result: Study) -> dict[str, Any]:
    if isinstance(result, Comparison):
        dots = [
            Dot(each.dimension, name, *d[1:])
            for each in result.dimensions
            for name, d in each.differences.items()
        ]
        unit = "time" if result.by_time else "word"
        return {
            "title": "Per-dimension against uniform segmentation",
            "figure": dot_plot(
                dots,
                "Gain over the better single segmentation, "
                f"in points of accuracy by {unit} (95% interval)",
                signed=True,
            ),
            "figure_name": "differences.svg",
            "setting": [
                *experiments.setting_blocks(result.setting),
                experiments.comparison_key(result),
                *experiments.unsupplied_blocks(result),
            ],
            "sections": [
                {
                    "blocks": list(experiments.dimension_blocks(each, result.by_time)),
                    "matrices": list(word_matrices(each)),
                }
                for each in result.dimensions
            ],
            "rules": [],
        }
    setting = list(experiments.setting_blocks(result.setting, result.segmentation))
    if isinstance(result, Evaluation):
        dots = [
            Dot(target.name, name, each.confusion.accuracy)
            for target in result.targets
            for name, each in target.scores.items()
        ]
        sections: list[dict[str, Any]] = [
            {"blocks": list(experiments.score_blocks(result)), "matrices": []}
        ]
        for target in result.targets:
            matrices = target_matrices(
                result, target, [name for name in target.scores if name not in BASELINES]
            )
            sections.append(
                {"blocks": list(experiments.class_blocks(target)), "matrices": list(matrices)}
            )
        return {
            "title": "Classifiers side by side",
            "figure": dot_plot(dots, "Accuracy, %"),
            "figure_name": "accuracy.svg",
            "setting": setting,
            "sections": sections,
            "rules": [],
        }
    dots = [
        Dot(each.dimension, *pair)
        for each in result.sets
        for pair in (("commonest label", each.majority), ("rules, held out", each.accuracy))
    ]
    return {
        "title": "Rules induced by RIPPER",
        "figure": dot_plot(dots, "Accuracy, %"),
        "figure_name": "accuracy.svg",
        "setting": [*setting, experiments.RULE_KEY],
        "sections": [],
        "rules": _rule_rows(result),
    }


def _rule_rows(result: Rules) -> list[dict[str, Any]]:
    dialogues = result.setting.dialogues
    return [
        {
            "dimension": each.dimension,
            "number": number,
            "rule": rule,
            "folds": each.n_folds,
            "right": [in_context(dialogues[e.dialogue], e.unit.words) for e in rule.right],
            "wrong": [
                in_context(dialogues[e.dialogue], e.unit.words) | {"label": e.label}
                for e in rule.wrong
            ],
        }
        for each in result.sets
        for number, rule in enumerate(each.rules, 1)
    ]
