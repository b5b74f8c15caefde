from dataclasses import replace

from builders import meeting_of

from dimseg.schemes import load_scheme
from dimseg.tagging.links import UNRESOLVED, is_response, link_responses


def links(*utterances):
    linked = link_responses(meeting_of(*utterances).segments, load_scheme("iso"))
    return [segment.responds_to for segment in linked]


def test_an_answer_goes_to_the_question_past_a_later_statement():
    assert links(
        ("task:setQuestion", "A: when do we start"),
        ("task:inform", "A: i have lost my diary"),
        ("task:answer", "B: at nine"),
    ) == [None, None, "s1"]


def test_a_second_agreement_goes_to_the_suggestion_and_not_to_the_first():
    assert links(
        ("task:suggest", "A: let us make the case out of rubber"),
        ("task:agreement", "B: yes"),
        ("autoFeedback:autoPositive", "C: mm-hmm"),
        ("task:agreement", "D: good idea"),
    ) == [None, "s1", "s1", "s1"]


def test_nobody_responds_to_their_own_words():
    assert links(("task:setQuestion", "A: when"), ("task:answer", "A: at nine")) == [None, None]


def test_a_statement_that_the_tagger_takes_for_a_response_is_linked_if_it_can_be():
    talk = meeting_of(("task:inform", "A: it is too big"), ("task:inform", "B: far too big"))
    marked = [replace(segment, responds_to=UNRESOLVED) for segment in talk.segments]
    assert [s.responds_to for s in link_responses(marked, load_scheme("iso"))] == [None, "s1"]


def test_a_response_may_be_in_any_dimension():
    iso = load_scheme("iso")
    assert is_response(iso, "partnerCommunicationManagement", "completion")
    assert is_response(iso, "alloFeedback", "alloPositive")
    assert not is_response(iso, "alloFeedback", "feedbackElicitation")
    assert not is_response(iso, "task", "inform")
