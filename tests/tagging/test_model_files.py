import io
import json
import pickle
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from builders import acts

from dimseg import api
from dimseg.dialogue import Dialogue
from dimseg.errors import InputError
from dimseg.tagging.registry import load_model

KINDS = ["light", "cascade", "nb", "ripper", "ib1", "linear"]


@pytest.fixture(scope="module", params=KINDS)
def trained(request, example, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "m.dimseg"
    return api.train(example[1:], classifier=request.param, output=path), path


def rewritten(path, target, change):
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return target


def test_a_stored_model_tags_as_the_trained_one_did(trained, example):
    model, path = trained
    fresh, stored = (api.tag(example[0], model=each)[0] for each in (model, path))
    assert fresh.segments == stored.segments != ()


def test_the_file_says_what_it_is(trained):
    manifest = json.loads(zipfile.ZipFile(trained[1]).read("manifest.json"))
    assert (manifest["format_version"], manifest["scheme"], manifest["training"]["dialogues"]) == (
        1,
        "iso",
        5,
    )
    assert manifest["labels"]["timeManagement"] == ["pausing", "stalling"]
    assert manifest["settings"]["classifier"] in KINDS


def test_no_reference_label_or_boundary_reaches_the_tagger(trained, example):
    annotated = replace(example[0], utterances=((0, 1), (2, 3)))
    bare = Dialogue(annotated.id, annotated.words, speakers=annotated.speakers)
    assert acts(api.tag(annotated, model=trained[0])[0]) == acts(api.tag(bare, model=trained[0])[0])


def test_a_pickle_in_a_model_is_not_run(trained, tmp_path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    np.save(buffer := io.BytesIO(), np.array([Trap()], dtype=object), allow_pickle=True)
    (tmp_path / "plain.dimseg").write_bytes(pickle.dumps(Trap()))
    inside = rewritten(
        trained[1],
        tmp_path / "inside.dimseg",
        lambda name, data: buffer.getvalue() if name.endswith(".npy") else data,
    )
    for path in (inside, tmp_path / "plain.dimseg"):
        with pytest.raises(InputError, match="not a dimseg model, or is damaged"):
            load_model(path)
    assert not (tmp_path / "ran").exists()


def test_a_damaged_or_newer_file_gets_a_clear_error(trained, write, tmp_path):
    data = trained[1].read_bytes()
    for damaged in (data[: len(data) // 2], data[:300] + bytes(200) + data[500:]):
        with pytest.raises(InputError, match=r"x\.dimseg: is not a dimseg model, or is damaged"):
            load_model(write("x.dimseg", damaged))
    newer = rewritten(
        trained[1],
        tmp_path / "new.dimseg",
        lambda _, data: data.replace(b'"format_version": 1', b'"format_version": 2'),
    )
    with pytest.raises(InputError, match=r"format version 2.*Upgrade"):
        load_model(newer)


@pytest.mark.parametrize("kind", KINDS)
def test_a_model_of_format_version_1_opens(kind):
    from builders import library

    (tagged,) = api.tag(library(), model=Path(__file__).parents[1] / "data" / f"{kind}-v1.dimseg")
    assert ("A", "task", "setQuestion", (0, 1), ()) in acts(tagged)
