"""The reports of the experiments, opened in a browser."""

import csv
import json
import shlex
from xml.etree import ElementTree

import pytest

from dimseg import api

TRAP = "</script><script>window.ran=1</script><img/src=x/onerror=window.ran=1>"


def test_the_comparisons_report(opened, run, tmp_path):
    ran = run(
        "compare",
        "example",
        "--dimension",
        "timeManagement",
        "--classifier",
        "nb",
        "--folds",
        "3",
        "-o",
        "out",
    )
    page = opened(tmp_path / "out" / "report.html")
    assert page.inner_text(".finding") in " ".join(ran.out.split())
    page.get_by_label("stalling taken for stalling").first.click()
    assert page.locator(".examples mark").count() >= 4
    assert ElementTree.parse(tmp_path / "out" / "differences.svg").getroot().tag.endswith("svg")
    assert (
        (tmp_path / "out" / "tables" / "word-accuracy.tex")
        .read_text()
        .startswith(r"\begin{tabular}{llrrrrrrr}")
    )

    rows = list(csv.DictReader((tmp_path / "out" / "predictions.csv").read_text().splitlines()))
    record = json.loads((tmp_path / "out" / "run.json").read_text())
    again = run(*shlex.split(record["command"])[1:], "--json").records
    (accuracy,) = [
        each["value"]
        for each in again
        if (each["metric"], each.get("segmentation")) == ("word_accuracy", "split")
    ]
    assert sum(row["reference"] == row["nb split"] for row in rows) / len(rows) == pytest.approx(
        accuracy
    )
    assert len(record["files"]) == 7 and len(record["dialogues"]) == 6


def test_rules_can_be_searched_sorted_and_opened(opened, tmp_path):
    api.rules("example", folds=3, output=tmp_path)
    page = opened(tmp_path / "report.html")
    page.get_by_role("button", name="covers").click()
    covered = [
        int(text)
        for text in page.locator("#rules tbody tr:first-child td:nth-child(4)").all_inner_texts()
    ]
    assert covered == sorted(covered, reverse=True)
    page.fill("#search", "stalling timeman")
    page.locator("#rules tbody:visible [aria-expanded]").first.click()
    assert 0 < page.locator("#rules tbody:visible").count() < len(covered)
    assert page.locator("#rules mark").count() > 0
