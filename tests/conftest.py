import json
import os
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from dimseg import api
from dimseg.cli import main

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")

CORPORA = Path(os.environ.get("DIMSEG_DATA") or Path(__file__).parents[1] / "data")


class Ran(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def records(self):
        return json.loads(self.out)


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Runs the command line in a scratch folder. An exception that escapes it fails the test."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Ran(stop.value.code, *capsys.readouterr())

    return call


@pytest.fixture
def write(tmp_path):
    def file(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return file


@pytest.fixture(scope="session")
def corpora():
    if not CORPORA.is_dir():
        pytest.skip("the real corpora are not here; DIMSEG_DATA names their folder")
    return CORPORA


@pytest.fixture(scope="session")
def example():
    return api.read("example")
