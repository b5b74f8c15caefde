"""The function behind `dimseg fetch`."""

from pathlib import Path

from dimseg.api.reading import Names, as_names


def fetch(
    corpus: str,
    *,
    output: str | Path | None = None,
    audio: Names = (),
    mix: bool = False,
    mirror: str | None = None,
) -> Path:
    """Download ``ami``, ``mrda`` or ``swda``, and unpack it.

    Parameters
    ----------
    output
        The folder; by default the corpus's name.
    audio
        Patterns for the AMI meetings whose headset recordings to get, or with ``mix`` their mix.
    mirror
        A server that has the files under the same paths as the official hosts.

    Returns
    -------
    Path
        The folder to give as a source.
    """
    from dimseg.corpora.download import fetch_corpus  # requests is slow to import

    folder = Path(output) if output else None
    return fetch_corpus(corpus, folder, as_names(audio), mix=mix, mirror=mirror)
