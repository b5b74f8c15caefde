import hashlib
import io
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from samples import DADB, TRANS, UTT, ami_files

from dimseg import api
from dimseg.corpora import download


class Host(BaseHTTPRequestHandler):
    """Serves files by name, honours Range, and can break off after some bytes."""

    def do_GET(self):
        server, name = self.server, self.path.rpartition("/")[2]
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        server.requests.append((name, start))
        if name not in server.files:
            return self.send_error(404)
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(server.files[name]) - start))
        self.end_headers()
        self.wfile.write(server.files[name][start:][: server.breaks_after])

    def log_message(self, *_):
        pass


def tarred(files):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
    return buffer.getvalue()


@pytest.fixture
def host(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, text in ami_files().items():
            archive.writestr(name, text)
    server = HTTPServer(("127.0.0.1", 0), Host)
    server.requests, server.breaks_after, server.url = (
        [],
        None,
        f"http://127.0.0.1:{server.server_port}",
    )
    server.files = {
        "ami_public_manual_1.6.2.zip": buffer.getvalue(),
        "M1.Headset-0.wav": bytes(range(256)) * 2000,
        "M1.Headset-1.wav": b"second",
        "swb1_dialogact_annot.tar.gz": tarred(
            {f"sw00utt/sw_0001_{call}.utt": UTT for call in (2121, 2347, 4325)}
        ),
    }
    corpora = download.catalogue()
    corpora["ami"]["sha256"] = hashlib.sha256(buffer.getvalue()).hexdigest()
    monkeypatch.setattr(download, "catalogue", lambda: corpora)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def test_a_corpus_is_fetched_once_with_its_terms_and_can_be_read(run, host):
    ran = run("fetch", "swda", "--mirror", host.url)
    assert (ran.code, ran.out.strip()) == (0, "swda")
    assert "Terms: for non-commercial use" in ran.err
    splits = {call.id: call.split for call in api.read("swda")}
    assert splits == {"2121": "test", "2347": "dev", "4325": "train"}
    run("fetch", "swda", "--mirror", host.url)
    assert len(host.requests) == 1


def test_an_interrupted_download_goes_on_where_it_stopped(run, host, tmp_path):
    host.breaks_after = 70_000
    ran = run("fetch", "ami", "--audio", "M*", "--mirror", host.url)
    assert (ran.code, "Run the command again" in ran.err) == (1, True)
    assert api.read("ami")[0].speaker("B").audio is None
    host.breaks_after = None
    assert run("fetch", "ami", "--audio", "M*", "--mirror", host.url).code == 0
    assert api.read("ami")[0].speaker("B").audio.read_bytes() == host.files["M1.Headset-0.wav"]
    assert host.requests[-2][1] > 100_000


def test_a_missing_or_unsafe_archive_is_a_clean_error(run, host, tmp_path):
    assert "answer 404" in run("fetch", "mrda", "--mirror", host.url).err
    host.files["swb1_dialogact_annot.tar.gz"] = tarred({"../../../escaped": "x"})
    assert run("fetch", "swda", "--mirror", host.url).code == 1
    assert not list(tmp_path.rglob("escaped"))


def test_an_archive_with_another_checksum_is_not_unpacked(run, host, tmp_path):
    host.files["ami_public_manual_1.6.2.zip"] += b"\0"
    ran = run("fetch", "ami", "--mirror", host.url)
    assert (ran.code, "does not have the published checksum" in ran.err) == (1, True)
    assert not [path for path in (tmp_path / "ami").rglob("*") if path.is_file()]


def test_of_mrdas_archive_only_the_meetings_are_read(run, host):
    files = {
        "data/Bed003.dadb": DADB,
        "data/Bed003.trans": TRANS,
        "reliability/Bed003.dadb": DADB,
        "reliability/hot_spots/Bed003.600-1200.csv": "1,2,3\n",
        "classmaps/README.txt": "s: statement\nq: question\n",
    }
    archive = tarred({f"icsi_mrda+hs_corpus_050512/{name}": text for name, text in files.items()})
    host.files["icsi_mrda+hs_corpus_050512.tar.gz"] = archive
    assert run("fetch", "mrda", "--mirror", host.url).code == 0
    assert [(meeting.id, meeting.split) for meeting in api.read("mrda")] == [("Bed003", "dev")]
