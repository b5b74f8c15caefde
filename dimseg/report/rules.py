"""What `rules` prints, and its report."""

import math
from collections.abc import Iterator
from typing import Any

from dimseg.errors import counted
from dimseg.experiments.rule_lists import WHERE, Example, InducedRule, Rules, RuleSet
from dimseg.report import runs
from dimseg.report.blocks import (
    Block,
    Grid,
    Heading,
    Page,
    Paragraph,
    Plot,
    Widget,
    decimal,
    percent,
    whole,
)
from dimseg.report.pages.excerpts import Excerpts, locate
from dimseg.report.pages.figures import Dot, dot_plot
from dimseg.scoring.intervals import least_share

_TITLE = "Which rules does RIPPER find?"
_LONGEST_QUOTE = 70
_FIRST_MATCH = "In each list, the first rule that matches decides."
_HELD_OUT = (
    "The rules are learned again in each fold. Held-out figures are those of the same rule there, "
    "on instances that it was not learned from; trust the rules that are found in most folds."
)


def rule_blocks(result: Rules) -> Iterator[Block]:
    yield Heading(_TITLE)
    yield Paragraph(result.finding, "finding")
    yield Paragraph(
        f"{_FIRST_MATCH} (83/11) is instances covered, and errors among them. {_HELD_OUT}", "note"
    )
    for rule_set in result.sets:
        yield Heading(_title(rule_set))
        yield Paragraph(_describe_set(rule_set))
        for number, rule in enumerate(rule_set.rules if len(rule_set.rules) > 1 else (), 1):
            lines = [f"{number}. {rule.sentence}", f"{rule}; {_held_out(rule, rule_set.n_folds)}"]
            if number < len(rule_set.rules):
                right, wrong = rule.right[: result.n_examples], rule.wrong[: result.n_examples]
                lines += [f"right  {_quote(result, e, rule_set.step)}" for e in right]
                lines += [
                    f"wrong  {_quote(result, e, rule_set.step)}  (is {e.label})" for e in wrong
                ]
            yield Paragraph("\n".join(lines), "item")
    yield Heading("Data")
    yield from runs.describe_data(result.summary, result.segmentation)


def rules_page(result: Rules) -> Page:
    dots = [Dot(rule_set.name, rule_set.step, rule_set.kappa) for rule_set in result.sets]
    caption = (
        "Each list of rules on instances that it was not learned from: where segments are, word by "
        f"word, and which function a segment has. {runs.KAPPA}"
    )
    blocks: list[Block] = [
        Paragraph(result.finding, "finding"),
        Plot("accuracy", dot_plot(dots, "Kappa, held out", from_zero=True), caption),
        *(Paragraph(note, "note") for note in result.summary.notes),
        Paragraph(f"{_FIRST_MATCH} {_HELD_OUT} Choose a rule to see its examples.", "note"),
        Widget("rule_search.html", None),
    ]
    for rule_set in result.sets:
        excerpts = Excerpts(result.summary.dialogues, result.summary.protocol.turn_pause)
        rows = [_row(rule, excerpts) for rule in rule_set.rules]
        data: dict[str, Any] = {
            "title": _title(rule_set),
            "description": _describe_set(rule_set),
            "rows": rows,
        }
        data |= {"n_folds": rule_set.n_folds, "lines": excerpts.lines}
        blocks.append(Widget("rule_list.html", data, [_grid(rule_set)]))
    blocks += runs.explain_run(result.summary, result.segmentation)
    return Page(_TITLE, blocks, {"results.csv": result.table})


def _title(rule_set: RuleSet) -> str:
    if rule_set.dimension is None:
        whole_tags = "Whole tags: the functions in all dimensions together"
        return "Where units begin" if rule_set.step == WHERE else whole_tags
    question = "where its segments are" if rule_set.step == WHERE else "which function"
    return f"{rule_set.dimension}: {question}"


def _describe_set(rule_set: RuleSet) -> str:
    if len(rule_set.rules) == 1:
        default = rule_set.rules[0]
        return f"No rule. {default.sentence} That is {percent(rule_set.majority)}% right."
    instances = "words" if rule_set.step == WHERE else "units"
    return (
        f"{counted(len(rule_set.rules) - 1, 'rule')}. Held out, {percent(rule_set.accuracy)}% of "
        f"{instances} are right (kappa {decimal(rule_set.kappa)}), "
        f"against {percent(rule_set.majority)}% for always the commonest label."
    )


def _held_out(rule: InducedRule, n_folds: int) -> str:
    if not rule.folds_found:
        return f"found again in none of {n_folds} folds"
    return (
        f"held out ({rule.held_out_covered}/{rule.held_out_errors}), "
        f"in {rule.folds_found} of {n_folds} folds"
    )


def _quote(result: Rules, example: Example, step: str) -> str:
    """A single word stands in brackets, among its neighbours."""
    dialogue, quote = result.summary.dialogues[example.dialogue], result.quote(example)
    if step == WHERE:
        words, (position,) = dialogue.words, example.unit.words
        spoken, rank = words.by_speaker[example.unit.speaker], words.own_rank[position]
        before, after = spoken[max(rank - 3, 0) : rank], spoken[rank + 1 : rank + 4]
        quote = f"… {words.quote(before)} [{quote}] {words.quote(after)} …"
    if len(quote) > _LONGEST_QUOTE:
        quote = f"{quote[:_LONGEST_QUOTE].rsplit(' ', 1)[0]} …"
    return f"{locate(dialogue, example.unit)}, {example.unit.speaker}: {quote}"


def _shares(rule: InducedRule) -> Iterator[tuple[int, int]]:
    """Right and covered: on all instances, and on held-out ones."""
    yield rule.covered - rule.errors, rule.covered
    yield rule.held_out_covered - rule.held_out_errors, rule.held_out_covered


def _figures(rule: InducedRule) -> list[str]:
    cells = (
        (whole(covered), percent(right / covered if covered else math.nan))
        for right, covered in _shares(rule)
    )
    return [*(cell for pair in cells for cell in pair), whole(rule.folds_found)]


def _row(rule: InducedRule, excerpts: Excerpts) -> dict[str, Any]:
    """A share sorts by the least that it is likely to be, so 1 of 1 comes after 200 of 201."""
    keys = [
        key for right, covered in _shares(rule) for key in (covered, least_share(right, covered))
    ]
    examples = {
        "Right": [excerpts.add(e.dialogue, e.unit) for e in rule.right],
        "Wrong": [excerpts.add(e.dialogue, e.unit, f"annotated as {e.label}") for e in rule.wrong],
    }
    cells = list(zip(_figures(rule), [*keys, rule.folds_found], strict=True))
    return {"rule": rule, "cells": cells, "examples": examples}


def _grid(rule_set: RuleSet) -> Grid:
    header = ["if", "then", *["covered", "% right"] * 2, "folds"]
    above = ["", "", "all data", "all data", *["held out"] * 3]
    rows = [[rule.premise, rule.label, *_figures(rule)] for rule in rule_set.rules]
    return Grid(f"{rule_set.name}-{rule_set.step}", header, rows, 2, _title(rule_set), above)
