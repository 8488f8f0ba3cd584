import base64
import gzip
import hashlib
import json
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from ontobeam.ontology import downloads
from ontobeam.ontology.catalog import CATALOG, Entry
from ontobeam.ontology.errors import VocabularyError
from ontobeam.ontology.sources import SourceSpec, fetch_source

OBO = b"data-version: releases/2026-01-02\n\n[Term]\nid: X:1\nname: gout\n"
GOOD = (200, OBO, {})
CUT_SHORT = (200, OBO[:-3], {"Content-Length": len(OBO)})


class Handler(BaseHTTPRequestHandler):
    """Gives the server's replies in turn, and the last one from then on."""

    def do_GET(self):
        replies, seen = self.server.replies, self.server.seen
        status, body, headers = replies[min(len(seen), len(replies) - 1)]
        seen.append(self.path)
        self.server.headers.append(self.headers)
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("ONTOBEAM_CACHE", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(downloads, "RETRY_PAUSES", (0, 0))
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as httpd:
        httpd.replies, httpd.seen, httpd.headers = [GOOD], [], []
        httpd.url = f"http://127.0.0.1:{httpd.server_port}"
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        yield httpd
        httpd.shutdown()


def fetch(server, name="a.obo"):
    return fetch_source(SourceSpec("disease", f"{server.url}/{name}"))


def test_a_download_is_shown_recorded_and_not_repeated(server, read_flag, tmp_path, capsys):
    server.replies = [(302, b"", {"Location": "/moved"}), GOOD]
    url = f"{server.url}/a.obo"
    assert read_flag(f"disease={url}").concepts[0].name == "gout"
    assert "Downloading a.obo" in capsys.readouterr().err
    source = fetch(server)
    assert server.seen == ["/a.obo", "/moved"]
    (record,) = (json.loads(path.read_text()) for path in tmp_path.rglob("*.record.json"))
    assert record["url"] == source.url == url
    assert record["sha256"] == source.sha256 == hashlib.sha256(OBO).hexdigest()
    assert record["release"] == "2026-01-02"
    assert record["downloaded"]


def test_the_servers_date_stands_in_for_a_release(server, read_flag):
    server.replies = [(200, b"id,name\n1,a\n", {"Last-Modified": "Mon, 05 Jan 2026 10:00:00 GMT"})]
    assert read_flag(f"disease={server.url}/a.csv").release == "2026-01-05"


def test_passing_failures_are_retried(server):
    server.replies = [(503, b"", {}), CUT_SHORT, GOOD]
    assert fetch(server).paths[0].read_bytes() == OBO


@pytest.mark.parametrize(
    ("reply", "name", "message", "tries"),
    [
        ((404, b"", {}), "a.obo", "HTTP 404", 1),
        ((503, b"", {}), "a.obo", "HTTP 503", 3),
        (CUT_SHORT, "a.obo", "cut short", 3),
        ((200, b"<html>Are you human?</html>", {}), "a.tsv.gz", "a web page", 1),
        ((200, gzip.compress(OBO)[:-4], {}), "a.obo.gz", "truncated", 1),
    ],
)
def test_a_failure_names_the_url_and_caches_nothing(server, tmp_path, reply, name, message, tries):
    server.replies = [reply]
    with pytest.raises(VocabularyError, match=f"{server.url}/{name}.*{message}"):
        fetch(server, name)
    assert len(server.seen) == tries
    assert {path.name for path in tmp_path.rglob("*") if path.is_file()} <= {".lock"}


@pytest.mark.parametrize("name", ["a.obo", "a.obo.gz"])
def test_gzip_as_a_content_encoding(server, read_flag, name):
    server.replies = [(200, gzip.compress(OBO), {"Content-Encoding": "gzip"})]
    assert read_flag(f"disease={server.url}/{name}").concepts[0].name == "gout"


def test_concurrent_runs_download_once(server):
    with ThreadPoolExecutor(4) as pool:
        keys = {source.key for source in pool.map(fetch, [server] * 4)}
    assert (len(keys), len(server.seen)) == (1, 1)


def test_a_cached_file_that_was_cut_is_fetched_again(server):
    fetch(server).paths[0].write_bytes(OBO[:5])
    assert fetch(server).paths[0].read_bytes() == OBO


def test_a_cache_that_cannot_be_written_is_reported(server, tmp_path):
    (tmp_path / "downloads").touch()
    with pytest.raises(VocabularyError, match=r"can't save .* in the cache"):
        fetch(server)


def test_a_catalog_entry_gives_its_notice_and_its_own_branch(
    server, read_flag, monkeypatch, caplog
):
    records = (
        f"<SupplementalRecord SCRClass='{n}'><SupplementalRecordUI>C{n}</SupplementalRecordUI>"
        "<SupplementalRecordName><String>a</String></SupplementalRecordName></SupplementalRecord>"
        for n in (1, 3)
    )
    server.replies = [(200, record.encode(), {}) for record in records]
    urls = (f"{server.url}/first", f"{server.url}/second")
    monkeypatch.setitem(CATALOG, "ours", Entry(urls, branch="disease", notice="Cite us."))
    assert [concept.id for concept in read_flag("ailment=ours").concepts] == ["MESH:C3"]
    assert "ours: Cite us." in caplog.text


def get(server, log_in="", query=""):
    url = server.url.replace("//", f"//{log_in}") + f"/a.obo{query}"
    return downloads.download(url, lambda _: None)


def stored(folder):
    return repr([(path, path.is_file() and path.read_bytes()) for path in folder.rglob("*")])


def basic(log_in):
    return "Basic " + base64.b64encode(log_in.encode()).decode()


def test_a_secret_is_sent_and_not_kept(server, tmp_path, tmp_path_factory, monkeypatch):
    netrc = tmp_path_factory.mktemp("home") / "netrc"
    netrc.write_text("machine 127.0.0.1 login me password filed")
    monkeypatch.setenv("NETRC", str(netrc))
    fetched = get(server, "me:hush/#?@é@", "?sig=hush")
    assert fetched.url == f"{server.url}/a.obo?sig=***"
    assert get(server, "me:rotated@", "?sig=hush") == fetched
    assert get(server, query="?sig=other").path != fetched.path
    assert server.seen == ["/a.obo?sig=hush", "/a.obo?sig=other"]
    sent = [each["Authorization"] for each in server.headers]
    assert sent == [basic("me:hush/#?@é"), basic("me:filed")]
    assert "hush" not in stored(tmp_path)


@pytest.mark.parametrize(
    ("status", "location", "message"),
    [
        (401, "", "netrc"),
        (503, "", "HTTP 503"),
        (302, "https://127.0.0.1:{}/b?sig=hush", "no secure connection"),
        (302, "ftp://me:hush@127.0.0.1:{}/b?sig=hush", "No connection adapters"),
    ],
)
def test_a_failure_tells_no_secret(server, caplog, status, location, message):
    server.replies = [(status, b"", {"Location": location.format(server.server_port)})]
    secrets = "me:hush@", "?key=hush"
    with pytest.raises(VocabularyError, match=message) as raised:
        get(server, *secrets)
    assert "hush" not in "".join(traceback.format_exception(raised.value)) + caplog.text


@pytest.mark.parametrize(("log_in", "query"), [("me:hush@", ""), ("", "?k=hush"), ("", ";k=hush")])
def test_an_earlier_record_is_cleaned_and_its_file_kept(server, tmp_path, log_in, query):
    url = server.url.replace("//", f"//{log_in}") + f"/a.obo{query}"
    folder = tmp_path / "downloads" / hashlib.sha256(url.encode()).hexdigest()[:16]
    folder.mkdir(parents=True)
    name = "a.obo_k_hush" if ";" in query else "a.obo"
    (folder / name).write_bytes(OBO)
    record = {"url": url, "downloaded": "2026", "release": None, "sha256": "0", "size": len(OBO)}
    (folder / f"{name}.record.json").write_text(json.dumps(record))
    fetch(server, "other.obo")
    assert "hush" not in stored(tmp_path)
    assert (get(server, log_in, query).sha256, server.seen) == ("0", ["/other.obo"])


def test_a_new_release_is_asked_for_with_a_conditional_request(server, caplog):
    date, newer = "Mon, 05 Jan 2026 10:00:00 GMT", OBO.replace(b"gout", b"acne")
    first = (200, OBO, {"ETag": '"1"', "Last-Modified": date})
    server.replies = [first, (304, b"", {}), (200, newer, {}), (503, b"", {})]

    def ask():
        with downloads.taking_new_releases():
            return [get(server), get(server)][1]

    assert get(server) == ask()
    assert len(server.seen) == 2
    assert [server.headers[1][name] for name in ("If-None-Match", "If-Modified-Since")] == [
        '"1"',
        date,
    ]
    assert ask().sha256 == get(server).sha256 == hashlib.sha256(newer).hexdigest()
    assert ask().path.read_bytes() == newer
    assert "for a newer release (HTTP 503" in caplog.text
