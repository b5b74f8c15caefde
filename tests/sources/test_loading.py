import dataclasses

import pytest

from dimseg import api
from dimseg.errors import DimsegWarning, InputError
from dimseg.sources import DialogueBuilder, ReadRequest, ReadResult, readers, register_reader


def read_chat_log(file, request):
    builder = DialogueBuilder(file.stem, file.path)
    for _, line in file.lines:
        speaker, text = line.split(">")
        builder.add_text(text, speaker)
    return ReadResult([builder.dialogue()], problems=[f"{file}: has no times."])


@pytest.fixture
def registered():
    built_in = list(readers.READERS)
    register_reader("chat log", "LOG", read_chat_log)
    yield
    readers.READERS[:] = built_in


@pytest.mark.usefixtures("registered")
def test_a_registered_reader_is_used_for_folders_and_obeys_only(write):
    write("logs/one.log", "Ann>is it green\nBo>yes\n")
    folder = write("logs/two.log", "Ann>no\n").parent
    with pytest.warns(DimsegWarning, match="has no times"):
        (dialogue,) = api.read(folder, only="one")
    assert dialogue.words.text == ("is", "it", "green", "yes")
    with pytest.warns(DimsegWarning), pytest.raises(InputError, match="The ids are one, two"):
        api.read(folder, only="three")


def test_a_request_cannot_be_changed():
    with pytest.raises(dataclasses.FrozenInstanceError):
        ReadRequest().only = ("x",)
