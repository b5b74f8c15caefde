"""The pages in real headless Chromium."""

from dataclasses import replace

import pytest
from builders import dialogue_of, library, words_of

from dimseg import api
from dimseg.classifiers import Ripper
from dimseg.schemes import load_scheme

TRAP = "</script><script>window.ran=1</script><img/src=x/onerror=window.ran=1>"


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
