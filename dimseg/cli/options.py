"""Every option's type, default and help, written once so that it means the same everywhere."""

from pathlib import Path
from typing import Any, NamedTuple


class Option(NamedTuple):
    type: Any
    help: str
    default: Any = None
    metavar: str | None = None
    short: str | None = None


Several = list[str]

OPTIONS = {
    # Reading
    "only": Option(Several, "Only dialogues whose id matches, such as 'ES2002*'.", metavar="GLOB"),
    "split": Option(Several, "Only this part of a corpus: train, dev or test.", metavar="NAME"),
    "scheme": Option(str, "The tag set to work in: a name or a .toml file.", metavar="NAME"),
    "from_scheme": Option(
        str, "The sources' tag set, where labels do not show it.", metavar="NAME"
    ),
    "mapping": Option(Path, "What your tiers or columns hold; check drafts it.", metavar="FILE"),
    "tier": Option(
        Several, "One such rule, as in 'DA=dimension' or 'L1=words'.", metavar="NAME=ROLE"
    ),
    "audio": Option(Several, "Sound, as [SPEAKER=]FILE[:CHANNEL][@OFFSET].", metavar="FILE"),
    "speakers": Option(
        Path, "People, roles, files and channels; check drafts it.", metavar="TABLE"
    ),
    "dimension": Option(Several, "Only this dimension; also names a tier of acts.", metavar="NAME"),
    # Features
    "features": Option(
        Several,
        "Feature groups: prosody, intonation, phonetics, rate, pauses, overlap, timing, history, "
        "parties, edges, words, bigrams.",
        metavar="GROUPS",
    ),
    "without": Option(Several, "Feature groups to leave out.", metavar="GROUPS"),
    "unit": Option(
        str, "A row per segment, stretch, word, turn, or interval of a tier.", metavar="UNIT"
    ),
    "words": Option(bool, "Add a present/absent column for each word.", False),
    "contour": Option(int, "Add the pitch at so many points.", 0, "N"),
    "pitch_range": Option(
        tuple[float, float], "In Hz; else estimated per speaker.", metavar="LOW HIGH"
    ),
    "level": Option(
        str, "robust ignores clicks in judging silence; peak is plain Praat.", "robust", "KIND"
    ),
    "pause": Option(float, "The silence that ends a stretch.", 0.2, "SECONDS"),
    "turn_pause": Option(float, "The silence that ends a turn.", 1.0, "SECONDS"),
    # Experiments
    "classifier": Option(
        Several, "nb, ripper, ib1, linear or wittgenstein; repeatable.", metavar="NAME"
    ),
    "folds": Option(
        str, "N stratified folds (10), dialogue, speaker, or dialogue:5.", metavar="FOLDS"
    ),
    "history": Option(str, "Earlier tags: reference, predicted or none.", "reference", "KIND"),
    "boundaries": Option(str, "reference, or predicted by the light tagger.", "reference", "KIND"),
    "links": Option(
        str, "The unit responded to: latest, or reference (an oracle).", metavar="KIND"
    ),
    "preset": Option(str, "geertzen2007: the paper's features, links and folds.", metavar="NAME"),
    "test": Option(Several, "Test on this source, or on the split test or dev.", metavar="SOURCE"),
    "segmentation": Option(str, "uniform, split or per-dimension.", "uniform", "KIND"),
    "ablation": Option(bool, "Also score without each feature group.", False),
    "whole_tag": Option(bool, "One rule list for all dimensions together.", False),
    "examples": Option(int, "Right and wrong examples for each rule.", 2, "N"),
    "seed": Option(int, "The same seed gives the same result.", 0, "N"),
    "jobs": Option(int, "Processes; by default all cores when the work is long.", metavar="N"),
    "scheduler": Option(str, "Send the work to this Dask cluster.", metavar="ADDRESS"),
    # Models
    "learner": Option(
        str, "The cascade's learner: ib1 (default), nb, ripper or linear.", metavar="NAME"
    ),
    "first_words": Option(
        str, "The cascade's words of first and later units (4+4).", metavar="N+N"
    ),
    "entities": Option(
        Several, "The cascade's entities: en, fr, a .toml file or none.", metavar="NAME"
    ),
    "roles": Option(bool, "Whether the cascade has a model for each role.", True),
    "turn_history": Option(
        str, "none, full, variant1, variant2 or variant3 (default).", metavar="KIND"
    ),
    "order": Option(Several, "The cascade's dimensions in order; else searched.", metavar="NAMES"),
    "encoder": Option(
        str, "Fine-tune this: shipped, a model, a hub name or a folder.", metavar="NAME"
    ),
    "steps": Option(int, "The encoder's training steps.", metavar="N"),
    "model": Option(Path, "A model from train; else the shipped English one.", metavar="FILE"),
    "keep_segments": Option(bool, "Label the sources' own segments.", False),
    "back_off": Option(bool, "Whether to give a more general function when unsure.", True),
    "why": Option(bool, "Note the rule that fired, or the nearest examples.", False),
    "verbatim": Option(
        str, "Whether fillers and repairs are all there: yes, no, auto.", "auto", "ANSWER"
    ),
    "recogniser": Option(
        str, "Whisper for bare recordings: a hub name or a folder.", metavar="NAME"
    ),
    # Others
    "format": Option(
        str, "Write a file each, as json, eaf, TextGrid, …, in the folder -o.", metavar="EXT"
    ),
    "learn_from": Option(
        tuple[str, str], "The same dialogues in both schemes.", metavar="ONE OTHER"
    ),
    "method": Option(str, "How to learn a conversion: context, nb or direct.", "context", "KIND"),
    "sound": Option(bool, "Whether the page holds the recording.", True),
    "output": Option(
        Path, "The file to write; its extension picks the format.", metavar="FILE", short="-o"
    ),
    "json": Option(bool, "Print one list of flat records.", False),
    "by": Option(
        str, "corpus, dialogue, speaker, person, role or a speaker column.", "dialogue", "GROUP"
    ),
    "draft": Option(
        Path, "Start a mapping.toml and a speakers.csv in this folder.", metavar="FOLDER"
    ),
    "closest": Option(bool, "Take the closest label in place of a more general one.", False),
    "mix": Option(bool, "Fetch the mix of all headsets in place of each one.", False),
    "mirror": Option(str, "A server with the official hosts' paths.", metavar="URL"),
}

READING = (
    "dimension",
    "only",
    "split",
    "scheme",
    "from_scheme",
    "mapping",
    "tier",
    "audio",
    "speakers",
)
LEARNING = ("features", "without", "folds", "links", "preset", "pitch_range", "turn_pause")
CASCADE = ("learner", "first_words", "entities", "roles", "turn_history", "order")
RUNNING = ("seed", "jobs", "scheduler", "json")
