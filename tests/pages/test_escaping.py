"""A transcript's text stays text in the reports."""

from builders import dialogue_of, words_of
from pages.talks import TRAP

from dimseg import api
from dimseg.classifiers import Ripper


def test_a_script_in_a_transcript_stays_text(opened, tmp_path):
    words = words_of(*[f"{TRAP}: x{TRAP}", "B: so", "B: so"] * 8)
    dialogue = dialogue_of(
        words, *((f"{TRAP}:{'so' if at % 3 else TRAP}", [at]) for at in range(24)), id=TRAP
    )
    api.rules(dialogue, features="words", output=tmp_path / "rules")
    api.evaluate(dialogue, classifier="nb", output=tmp_path / "scores")
    for folder, button in (("rules", "[aria-expanded]"), ("scores", "[data-cell]")):
        page = opened(tmp_path / folder / "report.html")
        page.locator(button).first.click()
        assert TRAP in page.inner_text("body") and page.evaluate("window.ran") is None
    rules = Ripper().fit([[TRAP], ["b"]] * 9, [TRAP, "c"] * 9).rules_
    assert "<script>" not in rules._repr_html_()
