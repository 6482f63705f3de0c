"""A token in a URL is neither printed nor stored."""

import threading
from base64 import b64encode
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from conftest import SRC, java

from crashguard.training.clones import folder_for
from crashguard.training.mining import App
from crashguard.urls import public_url, redact

TOKEN = "s3cretT0ken"


class Private(SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.headers["Authorization"] == "Basic " + b64encode(f"u:{TOKEN}".encode()).decode():
            return super().do_GET()
        self.send_response(403 if "private_token" in self.path else 401)
        self.send_header("WWW-Authenticate", 'Basic realm="apps"')
        self.send_header("Content-Type", "text/plain")
        self.end_headers()
        return self.wfile.write(f"Who is {self.path.partition('=')[2]}?".encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def host(repo, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    repo.commit({f"{SRC}/A.java": java()})
    repo.git("clone", "--bare", ".", "../app.git")
    repo.git("-C", "../app.git", "update-server-info")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Private, directory=repo.path.parent)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


def holders(folder):
    return [p for p in folder.rglob("*") if TOKEN in p.name or (p.is_file() and TOKEN.encode() in p.read_bytes())]


@pytest.mark.parametrize("scheme", ["http", "git+http"])
def test_a_private_app_is_cloned_and_updated_and_no_file_holds_the_token(repo, host, tmp_path, scheme):
    repo.git("config", "--global", "credential.helper", f"store --file '{(tmp_path / 'stored').as_posix()}'")
    for _ in range(2):
        result = repo.crashguard("train", f"{scheme}://u:{TOKEN}@{host}/app.git")
        assert ("found 0 crash fixes" in result.err, TOKEN in result.out + result.err) == (True, False)
        assert holders(tmp_path) == []


def test_clones_made_earlier_lose_their_tokens(repo, host, tmp_path):
    url = f"http://u:{TOKEN}@{host}/app.git"
    for name in ("app-0123456789ab", "tmp1.partial"):
        repo.git("clone", "--bare", url, str(tmp_path / "cache" / "crashguard" / name))
    assert len(holders(tmp_path)) == 2
    repo.crashguard("train")
    assert (holders(tmp_path), list((tmp_path / "cache" / "crashguard").iterdir())) == ([], [folder_for(url)])
    assert Path(App(url).open().root) == folder_for(url)


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("http://u:{token}@{host}/gone.git", "not found"),
        ("http://x:{token}@{host}/app.git", "Authentication failed"),
        ("http://{token}@{host}/app.git", "could not read Password"),
        ("http://{host}/app.git?private_token={token}", "403"),
        ("htp://u:{token}@{host}/app.git", "remote-htp"),
    ],
)
def test_a_failed_clone_gives_its_cause(repo, host, tmp_path, url, cause):
    status, _, said = repo.crashguard("train", url.format(token=TOKEN, host=host))
    assert (status, said.count("\n"), cause in said, TOKEN in said) == (2, 1, True, False), said
    assert holders(tmp_path) == []


@pytest.mark.parametrize("command", [(), ("check",), ("init",), ("train", "--sample"), ("check", "--format")])
def test_usage_errors(repo, command):
    for url in (f"https://u:{TOKEN}@127.0.0.1/a.git", f"127.0.0.1/a?private_token={TOKEN}", f"u:{TOKEN}@127.0.0.1/a"):
        status, _, said = repo.crashguard(*command, url)
        assert (status, TOKEN.lower() in said.lower()) == (2, False), said


@pytest.mark.parametrize(
    ("url", "public"),
    [
        ("https://u:se@c/ret@host/a.git", "https://host/a.git"),
        ("https://u:se?c#ret@host/a.git", "https://host/a.git"),
        ("https://host:8443/a@b.git?token=secret#x", "https://host:8443/a@b.git"),
        ("ssh://git:secret@host/a.git", "ssh://git@host/a.git"),
        ("git@host:a.git", "git@host:a.git"),
    ],
)
def test_awkward_urls(url, public):
    assert (public_url(url), "ret" in redact(f"no folder '{url}'")) == (public, False)
