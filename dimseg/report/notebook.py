"""What Jupyter shows for results and dialogues."""

import html

from dimseg.dialogue import Dialogue
from dimseg.report.content import blocks_of
from dimseg.report.pages.rendering import render
from dimseg.report.viewer import render_preview


def result_html(result: object) -> str:
    return render("result.html", blocks=list(blocks_of(result)))


def dialogue_html(dialogue: Dialogue) -> str:
    """The viewer in a frame of its own, without the sound, which a shared notebook would carry."""
    page = render_preview(dialogue)
    style = "width:100%;height:480px;border:1px solid #8884"
    return (
        '<iframe sandbox="allow-scripts" title="Dialogue" '
        f'style="{style}" srcdoc="{html.escape(page)}"></iframe>'
    )
