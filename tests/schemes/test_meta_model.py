import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dimseg import api
from dimseg.errors import InputError
from dimseg.schemes import UNSPECIFIED, Relation, built_in_schemes, load_scheme, map_labels

SCHEMES = [load_scheme(name) for name in built_in_schemes()]
MEANINGS = list(
    dict.fromkeys(label.meaning for scheme in SCHEMES for label in scheme.labels.values())
)
CONVERSE = {
    Relation.MORE_SPECIFIC: Relation.MORE_GENERAL,
    Relation.MORE_GENERAL: Relation.MORE_SPECIFIC,
}
meanings = st.sampled_from(MEANINGS)


@settings(max_examples=300)
@given(meanings, meanings)
def test_relations_are_symmetric(one, other):
    assert other.relation(one) == CONVERSE.get(one.relation(other), one.relation(other))


@settings(max_examples=300)
@given(meanings, st.data())
def test_entailment_is_transitive_and_passes_exclusion_down(middle, data):
    below = data.draw(st.sampled_from([each for each in MEANINGS if each.entails(middle)]))
    above = data.draw(st.sampled_from([each for each in MEANINGS if middle.entails(each)]))
    assert below.relation(above) in (Relation.SAME, Relation.MORE_SPECIFIC)
    assert all(
        below.relation(each) == Relation.EXCLUSIVE for each in MEANINGS if above.conflicts(each)
    )


@pytest.mark.parametrize("scheme", SCHEMES, ids=lambda scheme: scheme.name)
def test_every_label_has_a_definition_and_entails_its_parent(scheme):
    for label in scheme.labels.values():
        assert label.means
        assert (
            not label.parent
            or label.meaning.relation(scheme.labels[label.parent].meaning) == Relation.MORE_SPECIFIC
        )


@pytest.mark.parametrize("source", SCHEMES, ids=lambda scheme: scheme.name)
def test_a_conversion_says_more_than_its_source_only_as_a_guess(source):
    for label in source.labels.values():
        acts = source.acts(label.dimension or "", label.name, guess=False)
        for target in SCHEMES:
            default = target.dimensions.get(target.default_dimension)
            # An act that names no subject is taken to be about the task.
            readings = [*acts, *(act | default.meaning for act in acts if default)]
            mapped = map_labels(source, label.dimension or "", label.name, target)
            for function in (each.function for each in mapped if each.guaranteed):
                assert function == UNSPECIFIED or any(
                    act.entails(target.labels[function].meaning) for act in readings
                )


def test_iso_has_the_56_functions_of_2012():
    later = [
        label
        for label in load_scheme("iso").labels.values()
        if "Added after" in label.means
        or "Only in" in label.means
        or label.dimension == "contactManagement"
    ]
    assert len(load_scheme("iso").labels) - len(later) == 56


@pytest.mark.parametrize(
    ("one", "other", "relation", "reason"),
    [
        ("swda:qw", "iso:setQuestion", "same", "both: wh"),
        ("iso:confirm", "maptask:reply_y", "more specific", "to-check"),
        ("ami:el", "oasis:reqModal", "more general", "for-permission"),
        ("swda:sv", "iso:answer", "compatible", "opinion"),
        ("swda:ny", "maptask:reply_n", "exclusive", "ny has positive"),
        ("iso:autoFeedback:inform", "iso:task:inform", "exclusive", "on-task"),
        ("iso:turnTake", "iso:turnGrab", "exclusive", "turn-free"),
        ("mrda:s^bk", "iso:Auto-Positive", "same", "acknowledges"),
    ],
)
def test_two_labels_are_related_by_their_features(one, other, relation, reason):
    (record,) = api.schemes(one, other).records()
    assert (record["relation"], reason in record["because"]) == (relation, True)


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ('a = { always = "seks" }', "label a has the unknown feature 'seks'; did you mean seeks"),
        ('a = { always = "wh provides" }', "label a contradicts itself"),
        ('a = { always = "wh", never = "seeks" }', "label a contradicts itself"),
        (
            'a = { always = "wh" }\nb = { always = "seeks wh" }',
            "nothing separates the labels a and b",
        ),
        ('a = { parent = "b" }', "unknown parent 'b'"),
        ('a = "seeks"', "must look like"),
        ("a = {", "cannot be read as a scheme"),
    ],
)
def test_a_mistake_in_a_scheme_file_is_named(write, labels, message):
    with pytest.raises(InputError, match=f"mine.toml: .*{message}"):
        load_scheme(write("mine.toml", f"[labels]\n{labels}\n"))
