"""A small file of each format that is only read, written for these tests."""

import json

_WORDS = [
    {"word": " Is", "start": 0.0, "end": 0.4},
    {"word": " 12"},
    {"word": " late?", "start": 0.9, "end": 1.4},
]
_TIMED = [
    ("Is", 0, 400, "Ann"),
    ("12", 400, 900, "Ann"),
    ("late?", 900, 1400, "Ann"),
    ("No.", 2000, 2500, "Bo"),
]

# Each says: Ann "Is 12 late?", then Bo "No."
TRANSCRIPTS = {
    "whisperx.json": json.dumps(
        {
            "segments": [
                {"speaker": "Ann", "words": _WORDS},
                {"speaker": "Bo", "start": 2, "end": 2.5, "text": " No."},
            ]
        }
    ),
    "assembly.json": json.dumps(
        {
            "audio_duration": 3,
            "words": [
                dict(zip(("text", "start", "end", "speaker"), word, strict=True)) for word in _TIMED
            ],
        }
    ),
    "teams.vtt": (
        "WEBVTT\n\nNOTE made up\n\nc1\n00:00.000 --> 00:01.400\n<v Ann>Is <i>12</i>\n"
        "late?</v>\n\n00:02.000 --> 00:02.500 align:start\n<v.loud Bo>No.\n"
    ),
    "zoom.srt": (
        "1\r\n00:00:00,000 --> 00:00:01,400\r\nAnn: Is 12\r\nlate?\r\n"
        "\r\n2\r\n00:00:02,000 --> 00:00:02,500\r\nBo: No.\r\n"
    ),
    "typed.txt": "Ann: Is 12\n  late ?\n\nBo:No.\n",
    "stamped.txt": "[00:00] Ann: Is 12 late?\nBo (00:02): No.\n",
    "otter.txt": "Ann  0:00\nIs 12 late?\n\nBo  0:02\nNo.\n",
    "nist.ctm": (
        ";; made up\nr Ann 0 0.4 Is 0.9\nr Ann * * <ALT_BEGIN>\nr Ann 0.4 0.5 12;tag\nr Ann * * "
        "<ALT>\nr Ann 0.4 0.5 twelve\nr Ann * * <ALT_END>\nr Ann 0.9 0.5 late?\nr Bo 2 0.5 No.\n"
    ),
    "nist.stm": (
        ";; made up\nr 1 Ann 0 1.4 <o,f0,female> Is { 12 / twelve } late?\n"
        "r 1 gap 1.4 2 ignore_time_segment_in_scoring\nr 1 Bo 2 2.5 No.\n"
    ),
    "french.trs": '<?xml version="1.0"?><!DOCTYPE Trans SYSTEM "trans-14.dtd"><Trans><Speakers><Speaker id="1" name="Ann"/><Speaker id="2" name="Bo"/></Speakers>'
    '<Turn speaker="1" startTime="0" endTime="2"><Sync '
    'time="0"/>Is 12<Sync time="0.9"/>late ?</Turn>'
    '<Turn speaker="1 2" startTime="2" endTime="2.5"><Sync '
    'time="2"/><Who nb="1"/><Who nb="2"/>No.</Turn></Trans>',
}

MULTITAB = """A made-up dialogue;;;;
Markables;Sender;Addressee;Turn transcription;FS text;Task;autoFeedback;timeManagement;other
f1;A;B;{D So, } where're you [ from, + {F uh, } from ] now? /;wherere you from now;da1: SetQuestion [uncertain];;;
f2;A;B;;from uh from;;;da2: stalling;
f3;B;A;uh from the --;uh;;;da3: stalling;
f4;B;A;;from the uh old town;da4: answer (Fu: da1);;;dap1:taskManagement:inform
f5;A;B;Uh-huh. /;Uh-huh;;da5: autoPositive (Fe: da4);;
f6;B;A;-- uh old town <laughter>. /;uh;;;da6: stalling;
f7;B;A;;words that no turn holds;da7: inform;;;
"""

UTT = """FILENAME:	0001_1_2
=========================================================================

qw          A.1 utt1: {D So, } what [ did you, + did you ] bake? /
sd^e        B.2 utt1: {F Um, } a [ cake, + {E I mean, } pie ] with --
b           A.3 utt1: Yeah. /
+           B.4 utt1: -- ((sour)) plums <laughter>. / *[[a comment]]
%           B.4 utt2: {C And } it, -/
"""

DADB = """1.0,2.0,M-c1_1,A,1.0+1.2+so|1.3+1.6+who|1.6+2.0+won,fg|qw^rt,M-c1,fe001,fg|qw^rt,1a,,,,
2.5,3.5,M-c2_2,W,2.5+2.9+we|XXXX+XXXX+did|3.2+3.5+o_k,s,M-c2,me002,s,1b,,,,
4.0,4.5,M-c1_3,A,4.0+4.5+testing,z,M-c1,fe001,z,,,,,
5.0,9.0,M-c1_4,D,,,M-c1,fe001,,,,,,
9.0,9.4,M-c1_5,A,9.0+9.4+right,s^bk,M-c1,fe001,s^bk,,,,,
"""
TRANS = (
    "M-c1_1,so | who won ?,so | who won ?\nM-c2_2,we did okay .,we did o_k .\n"
    "M-c1_3,testing .,testing .\nM-c1_4,DIGIT_TASK,DIGIT_TASK\nM-c1_5,right .,right .\n"
)


def ami_files():
    """One meeting: B asks, and A answers with a hesitation and a replacement."""

    def document(body):
        return f'<nite:root xmlns:nite="http://nite.sourceforge.net/">{body}</nite:root>'

    def words(speaker, start, texts):
        marks = {"?": ' punc="true"'}
        return document(
            "".join(
                f'<w nite:id="{speaker}{n}" starttime="{start + n}" '
                f'endtime="{start + n + 1}"{marks.get(t, "")}>{t}</w>'
                for n, t in enumerate(texts.split())
            )
        )

    def node(tag, name, role, kind, span="", inner=""):
        child = (
            f'<nite:child href="w.xml#{"..".join(f"id({each})" for each in span.split())}"/>'
            if span
            else ""
        )
        return (
            f'<{tag} nite:id="{name}"><nite:pointer role="{role}" '
            f'href="t.xml#id({kind})"/>{child}{inner}</{tag}>'
        )

    def types(*names):
        return document("".join(f'<type nite:id="{name}" name="{name}"/>' for name in names))

    repair = node("dsfl", "r1", "dsfl-type", "reparandum", "A2") + node(
        "dsfl", "r2", "dsfl-type", "reparans", "A3"
    )
    ends = (
        '<nite:pointer role="source" href="x#id(q)"/><nite:pointer role="target" href="x#id(a)"/>'
    )
    return {
        "words/M1.B.words.xml": words("B", 0, "which colour ?"),
        "words/M1.A.words.xml": words("A", 3, "it's um red green"),
        "dialogueActs/M1.B.dialog-act.xml": document(
            node("dact", "q", "da-aspect", "el.inf", "B0 B2").replace(
                "<dact", '<dact addressee="A"'
            )
        ),
        "dialogueActs/M1.A.dialog-act.xml": document(
            node("dact", "a", "da-aspect", "inf", "A0 A3")
        ),
        "dialogueActs/M1.adjacency-pairs.xml": document(
            node("adjacency-pair", "p", "type", "POS", inner=ends)
        ),
        "disfluency/M1.A.disfluency.xml": document(
            node("dsfl", "h", "dsfl-type", "hesit", "A1")
            + node("dsfl", "r", "dsfl-type", "replace", inner=repair)
        ),
        "ontologies/da-types.xml": types("inf", "el.inf"),
        "ontologies/ap-types.xml": types("POS"),
        "ontologies/dsfl-types.xml": types("hesit", "replace", "reparandum", "reparans"),
        "corpusResources/meetings.xml": document(
            '<meeting observation="M1"><speaker nxt_agent="A" channel="1" '
            'global_name="P7" role="PM"/><speaker nxt_agent="B" channel="0"/></meeting>'
        ),
    }
