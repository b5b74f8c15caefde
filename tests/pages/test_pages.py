"""The pages in real headless Chromium."""

import csv
import json
import shlex
import shutil
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from builders import dialogue_of, library, words_of

from dimseg import api
from dimseg.classifiers import Ripper
from dimseg.schemes import load_scheme

TRAP = "</script><script>window.ran=1</script><img/src=x/onerror=window.ran=1>"


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("Chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture
def opened(browser):
    """Opens a page offline. A script error, or a request for anything else, fails the test."""
    faults, pages = [], []

    def open_page(path, **options):
        pages.append(page := browser.new_page(offline=True, **options))
        page.on("pageerror", faults.append)
        page.on(
            "request", lambda request: request.url == path.as_uri() or faults.append(request.url)
        )
        page.goto(path.as_uri())
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not faults


def test_a_gap_is_joined_and_a_chosen_segment_shows_its_link_and_features(opened, tmp_path):
    page = opened(api.view(library(), output=tmp_path / "x.html"))
    assert page.locator(".lane").all_inner_texts() == ["task", "task", "auto-feedback", "time"]
    um, join = (
        page.locator(".word", has_text="um").bounding_box(),
        page.locator(".join").bounding_box(),
    )
    assert (join["x"], join["width"]) == pytest.approx((um["x"], um["width"]), abs=1)
    page.get_by_role("button", name="answer").click()
    assert (page.locator(".part.chosen").count(), page.locator(".target").inner_text()) == (
        2,
        "setQuestion",
    )
    assert "tomorrow we're in the library" in page.inner_text(
        "aside"
    ) and "duration\n2.5" in page.inner_text("aside")


def test_the_keyboard_reaches_segments_and_filters_hide_them(opened, tmp_path):
    unsure = replace(
        library(),
        segments=tuple(
            replace(s, confidence=0.3 if s.id == "s4" else 0.9) for s in library().segments
        ),
    )
    page = opened(api.view(unsure, output=tmp_path / "x.html"))
    page.locator(".part").first.focus()
    (
        page.keyboard.press("ArrowRight"),
        page.keyboard.press("ArrowRight"),
        page.keyboard.press("Enter"),
    )
    assert page.inner_text("aside h2") == "autoPositive"
    page.locator("#confidence").fill("0.5")
    assert page.inner_text("#summary") == "3 of 4 segments"
    page.get_by_label("task", exact=True).uncheck()
    assert page.locator(".part").all_inner_texts() == ["autoPositive ↩"]
    page.select_option("#function", "answer")
    assert page.locator(".part").count() == 0


def test_a_segment_is_heard_at_its_own_time_under_its_contour(opened, tmp_path, example):
    page = opened(api.view(example[0], output=tmp_path / "x.html"))
    page.locator(".part").first.click()
    page.wait_for_function("() => player.playing.length > 0")
    onset = page.evaluate(
        "player.playing[0].buffer.getChannelData(0).findIndex(x "
        "=> Math.abs(x) > 0.02) / player.context.sampleRate"
    )
    assert onset == pytest.approx(example[0].words.start[0], abs=0.04)
    assert "L" in page.locator(".pitch").first.get_attribute("d")


def test_two_annotations_have_their_differences_marked(opened, tmp_path):
    other = replace(
        library(),
        segments=(*library().segments[:3], replace(library().segments[3], function="pausing")),
    )
    page = opened(api.view(library(), other, output=tmp_path / "x.html"))
    page.check("#differences")
    assert page.locator(".part").all_inner_texts() == ["≠ stalling", "≠ pausing"]


def test_only_picks_in_the_first_source_whatever_the_second_calls_it(opened, tmp_path, example):
    first, second = example[:2]
    renamed = [first.changed(id="one"), second.changed(id="two")]
    for others in (renamed, renamed[1:], [first.changed(id=f"{second.id}-old"), renamed[1]]):
        path = tmp_path / "x.html"
        api.view([first, second], others, only=f"{second.id}*", output=path, sound=False)
        page = opened(path)
        assert (page.title().count(second.id), page.locator(".differs").count()) == (1, 0)


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_iso_dimensions_keep_their_colours_and_others_take_free_ones(opened, tmp_path, theme):
    def colours(*dimensions):
        words = words_of(*["A: so"] * len(dimensions))
        dialogue = dialogue_of(words, *((f"{name}:x", [at]) for at, name in enumerate(dimensions)))
        page = opened(api.view(dialogue, output=tmp_path / "x.html"), color_scheme=theme)
        script = "boxes => boxes.map(box => [box.value, getComputedStyle(box).accentColor])"
        return dict(page.locator("#dimensions input").evaluate_all(script))

    every, few = colours(*load_scheme("iso").dimensions), colours("own", "timeManagement", "task")
    assert len(set(every.values()) - {"auto"}) == 11
    assert (few["task"], few["timeManagement"]) == (every["task"], every["timeManagement"])
    assert len(set(few.values())) == 3


def test_light_and_dark(opened, tmp_path):
    path = api.view(library(), output=tmp_path / "x.html")
    colours = [
        opened(path, color_scheme=name).evaluate("getComputedStyle(document.body).backgroundColor")
        for name in ("light", "dark")
    ]
    assert colours == ["rgb(255, 255, 255)", "rgb(21, 24, 28)"]


def test_a_script_in_a_transcript_stays_text(opened, tmp_path):
    words = words_of(*[f"{TRAP}: x{TRAP}", "B: so", "B: so"] * 8)
    dialogue = dialogue_of(
        words, *((f"{TRAP}:{'so' if at % 3 else TRAP}", [at]) for at in range(24)), id=TRAP
    )
    api.view(dialogue, output=tmp_path / "report.html")
    api.rules(dialogue, features="words", output=tmp_path / "rules")
    api.evaluate(dialogue, classifier="nb", output=tmp_path / "scores")
    for folder, button in ((".", ".part"), ("rules", "[aria-expanded]"), ("scores", "[data-cell]")):
        page = opened((tmp_path / folder / "report.html").resolve())
        page.locator(button).first.click()
        assert TRAP in page.inner_text("body") and page.evaluate("window.ran") is None
    assert (
        "<script>"
        not in Ripper().fit([[TRAP], ["b"]] * 9, [TRAP, "c"] * 9).rules_._repr_html_()
        + dialogue._repr_html_()
    )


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
