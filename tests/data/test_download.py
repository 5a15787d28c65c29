import bz2
import hashlib
import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from shutil import copytree, ignore_patterns

import pytest
from benchopt.cli.main import prepare

from solvers_pkg.data import download
from solvers_pkg.data.download import DownloadError, Source, check_name, fetch

CONTENT = b"+1 1:0.5\n-1 2:1.5\n" * 50
DIGEST = hashlib.sha256(CONTENT).hexdigest()


def zipped():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("in side/a", CONTENT)
        archive.writestr("in side/b", CONTENT)
    return buffer.getvalue()


BODIES = {
    "/plain": CONTENT,
    "/packed.bz2": bz2.compress(CONTENT),
    "/both.zip": zipped(),
    "/wrong": b"<html>Sign in</html>",
    "/cut.bz2": bz2.compress(CONTENT)[:-10],
    "/dropped": CONTENT,
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        if self.path not in BODIES:
            return self.send_error(404)
        body = BODIES[self.path]
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:100] if self.path == "/dropped" else body)

    def log_message(self, *args):
        pass


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("VIGW_DATA", str(tmp_path / "data"))
    return tmp_path / "data"


@pytest.fixture
def server(folder, monkeypatch):
    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.requests = []
    url = f"http://127.0.0.1:{server.server_port}"
    sources = {
        "libsvm/plain": Source(f"{url}/plain", "", DIGEST),
        "libsvm/packed": Source(f"{url}/packed.bz2", "", DIGEST),
        "libsvm/a": Source(f"{url}/both.zip", "in side/a", DIGEST),
        "libsvm/b": Source(f"{url}/both.zip", "in side/b", DIGEST),
        "libsvm/wrong": Source(f"{url}/wrong", "", DIGEST),
        "libsvm/cut": Source(f"{url}/cut.bz2", "", ""),
        "libsvm/dropped": Source(f"{url}/dropped", "", ""),
        "qaplib/tiny.dat": Source(f"{url}/plain", "", DIGEST),
        "qaplib/tiny.sln": Source(f"{url}/packed.bz2", "", DIGEST),
        "libsvm/gone": Source(f"{url}/gone", "", DIGEST),
    }
    monkeypatch.setattr(download, "catalogue", lambda: sources)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    thread = threading.Thread(target=server.serve_forever, args=(0.01,))
    thread.start()
    yield server
    server.shutdown()
    thread.join()
    server.server_close()


@pytest.mark.parametrize("name", ["plain", "packed", "a"])
def test_downloads_once_with_a_progress_bar(server, folder, capsys, name):
    for _ in range(2):
        assert fetch(f"libsvm/{name}") == folder / "libsvm" / name
    assert (folder / "libsvm" / name).read_bytes() == CONTENT
    assert len(server.requests) == 1
    assert "100%" in capsys.readouterr().err


def test_one_archive_serves_all_its_files(server):
    assert fetch("libsvm/a").read_bytes() == fetch("libsvm/b").read_bytes() == CONTENT
    assert server.requests == ["/both.zip"]


def test_a_compressed_local_copy_is_used(server, folder):
    (folder / "libsvm").mkdir(parents=True)
    (folder / "libsvm/plain.bz2").write_bytes(bz2.compress(CONTENT))
    assert fetch("libsvm/plain").name == "plain.bz2"
    assert not server.requests


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("wrong", "checksum"),
        ("cut", "ended"),
        ("dropped", "Incomplete"),
        ("gone", "404"),
    ],
)
def test_a_broken_download_leaves_nothing(server, folder, name, cause):
    with pytest.raises(DownloadError, match=cause):
        fetch(f"libsvm/{name}")
    assert not list(folder.iterdir())


def test_offline_error_names_file_source_and_place(server, folder):
    server.shutdown()
    server.server_close()
    with pytest.raises(DownloadError) as caught:
        fetch("libsvm/plain")
    message = str(caught.value)
    assert f"http://127.0.0.1:{server.server_port}/plain" in message
    assert str(folder / "libsvm/plain") in message
    assert "\n" not in message


def test_benchopt_prepare_fetches_ahead(server, folder, tmp_path):
    source = Path(__file__).parents[2] / "benchmark_gw"
    copy = copytree(source, tmp_path / "gw", ignore=ignore_patterns("__*", "outputs"))
    prepare([str(copy), "-d", "qaplib[name=tiny]"], standalone_mode=False)
    assert (folder / "qaplib/tiny.sln").read_bytes() == CONTENT


def test_only_gisette_and_susy_lack_a_checksum():
    sources = download.catalogue()
    unchecked = {name for name, source in sources.items() if len(source.sha256) != 64}
    assert unchecked == {"libsvm/gisette", "libsvm/SUSY"}
    assert all(source.url.startswith("https://") for source in sources.values())


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(ValueError, match=r"'nug12', .*got '\.\./x'"):
        check_name("../x", "qaplib/")
