import io
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from samples import UTT, ami_files

from dimseg import api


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


def tarred(name, content):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        member = tarfile.TarInfo(name)
        member.size = len(content)
        archive.addfile(member, io.BytesIO(content))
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
        "swb1_dialogact_annot.tar.gz": tarred("sw00utt/sw_0001_4325.utt", UTT.encode()),
    }
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def test_a_corpus_is_fetched_once_with_its_terms_and_can_be_read(run, host):
    ran = run("fetch", "swda", "--mirror", host.url)
    assert (ran.code, ran.out.strip()) == (0, "swda")
    assert "Terms: for non-commercial use" in ran.err
    assert [call.id for call in api.read("swda")] == ["4325"]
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
    host.files["swb1_dialogact_annot.tar.gz"] = tarred("../../../escaped", b"x")
    assert run("fetch", "swda", "--mirror", host.url).code == 1
    assert not list(tmp_path.rglob("escaped"))
