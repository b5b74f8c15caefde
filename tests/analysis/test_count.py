from dataclasses import replace

from builders import library

from dimseg import api


def test_counts_roll_up_subtypes_and_have_rows_for_zero():
    table = api.count(library(), by="speaker", dimension="task").set_index(["speaker", "function"])
    assert table.loc[
        ("A", "question"), ["count", "exact", "per_minute", "per_100_words"]
    ].tolist() == [1, 0, 15, 50]
    assert table.loc[("B", "question"), "count"] == 0
    assert table.loc[("B", "inform"), "count"] == 1


def test_an_unannotated_dimension_is_not_measurable_rather_than_zero():
    table = api.count(
        library(),
        replace(library().in_dimensions({"task"}), id="partly"),
        dimension="timeManagement",
    )
    assert (
        table[table["dialogue"] == "partly"][["count", "note"]].isna().to_numpy().tolist()
        == [[True, False]] * 2
    )
