"""No command replaces annotations that someone could have corrected."""

import shutil
from dataclasses import replace

import pytest
from builders import library

from dimseg import api
from dimseg.errors import UsageError
from dimseg.formats.provenance import was_written_by_dimseg

pytestmark = pytest.mark.filterwarnings("ignore::dimseg.errors.DimsegWarning")
SUFFIXES = ["json", "csv", "words.csv", "TextGrid", "eaf", "diaml", "multitab.csv", "jsonl"]
TALK = "speaker,start,end,text,act\nA,0,1,which room,question\nB,1,2,the library,answer\n"


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("DIMSEG_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def correct(path, old="library", new="kitchen"):
    assert old in path.read_text()
    path.write_text(corrected := path.read_text().replace(old, new))
    return corrected


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_corrected_file_needs_overwrite(run, write, tmp_path, suffix):
    command = ("convert", write("talk.csv", TALK), "-o", output := tmp_path / f"out.{suffix}")
    assert "Wrote" in run(*command).err
    corrected = correct(output)
    refused = run(*command)
    assert (refused.code, output.read_text()) == (2, corrected)
    assert "--overwrite" in refused.err and "Wrote" not in refused.err
    assert was_written_by_dimseg(output) == (suffix != "jsonl")
    assert run(*command, "--overwrite").code == 0
    assert "kitchen" not in output.read_text()


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_repeating_is_harmless_without_the_cache_and_in_a_renamed_folder(
    run, tmp_path, cache, suffix
):
    command = ("convert", "example", "--only", "*-library", "--format", suffix, "-o")
    run(*command, "first")
    shutil.rmtree(cache)
    (tmp_path / "first").rename(folder := tmp_path / "second")
    before = {path: path.stat().st_mtime_ns for path in folder.iterdir()}
    again = run(*command, folder)
    assert again.code == 0 and "up to date" in again.err and "Kept" not in again.err
    assert {path: path.stat().st_mtime_ns for path in folder.iterdir()} == before


def test_a_folder_keeps_its_corrected_files_and_gets_the_others(run, write, tmp_path, cache):
    write("in/a.csv", TALK), write("in/b.csv", TALK)
    run("convert", "in", "-o", "first", "--format", "eaf")
    corrected = correct(tmp_path / "first" / "a.eaf")
    (tmp_path / "first" / "b.eaf").unlink()
    shutil.rmtree(cache)
    (tmp_path / "first").rename(tmp_path / "second")
    again = run("convert", "in", "-o", "second", "--format", "eaf")
    assert "Kept 1 file" in again.err and "Wrote 1 dialogue" in again.err
    assert (tmp_path / "second" / "a.eaf").read_text() == corrected
    assert (tmp_path / "second" / "b.eaf").exists()


def test_a_corrected_word_table_keeps_both_tables(run, write, tmp_path):
    source = write("talk.csv", TALK)
    run("convert", source, "-o", "out.csv")
    corrected, table = correct(tmp_path / "out.words.csv"), (tmp_path / "out.csv").read_text()
    correct(source, "answer", "inform")
    assert "out.words.csv holds other words" in run("convert", source, "-o", "out.csv").err
    assert (tmp_path / "out.words.csv").read_text() == corrected
    assert (tmp_path / "out.csv").read_text() == table


def test_a_corrected_segment_table_keeps_both_tables(run, write, tmp_path):
    source = write("talk.csv", TALK)
    run("convert", source, "-o", "out.csv")
    correct(tmp_path / "out.csv", "answer", "inform")
    correct(source)
    assert run("convert", source, "-o", "out.csv").code == 2
    assert "kitchen" not in (tmp_path / "out.words.csv").read_text()


def test_a_file_that_dimseg_never_wrote_is_kept(write):
    mine = write("mine.TextGrid", "a week of work")
    with pytest.raises(UsageError, match="--overwrite"):
        api.convert(library(), output=mine)
    assert mine.read_text() == "a week of work"
    assert not was_written_by_dimseg(mine)


def test_untouched_output_follows_its_source_and_no_other(run, write, tmp_path):
    source = write("talk.csv", TALK)
    run("convert", source, "-o", "out.json")
    correct(source)
    assert "Wrote" in run("convert", source, "-o", "out.json").err
    assert run("convert", write("other.csv", TALK), "-o", "out.json").code == 2
    assert "kitchen" in (tmp_path / "out.json").read_text()


def test_overwrite_never_replaces_an_input(tmp_path):
    api.convert(library(), output=(words := tmp_path / "talk.words.csv"))
    with pytest.raises(UsageError, match="one of the inputs"):
        api.convert(words, output=words, overwrite=True)
    before = words.read_text()
    api.convert(words, output=tmp_path / "talk.csv", overwrite=True)
    assert words.read_text() == before


def test_a_word_table_with_the_same_words_serves_a_new_segment_table(tmp_path):
    api.convert(library(), output=(words := tmp_path / "talk.words.csv"))
    words.write_text(noted := words.read_text().replace("kind\n", "kind,note\n"))
    api.convert(replace(library(), segments=library().segments[:1]), output=tmp_path / "talk.csv")
    assert words.read_text() == noted
    assert len(api.read(tmp_path / "talk.csv")[0].segments) == 1


def test_a_table_of_results_replaces_only_earlier_results(run, write, tmp_path):
    source, mine = write("talk.csv", TALK), write("mine.csv", TALK)
    run("convert", source, "-o", "acts.csv")
    for name in ("mine.csv", "acts.csv", "acts.words.csv"):
        assert (
            run("features", source, "-o", name).code == run("count", source, "-o", name).code == 2
        )
    assert mine.read_text() == TALK
    assert run("features", source, "-o", "table.csv").code == 0
    assert run("features", source, "--unit", "word", "-o", "table.csv").code == 0
    assert run("count", source, "-o", "table.csv").code == 0
