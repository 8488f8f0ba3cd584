import gzip
import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from ontobeam.ontology import downloads
from ontobeam.transforms.errors import InputError
from ontobeam.transforms.pubmed.files import SourceFile, read_checked

NAME = "/pubmed26n0001.xml.gz"
WHOLE = gzip.compress(b"<MedlineCitation><PMID>1</PMID></MedlineCitation>")
MD5 = hashlib.md5(WHOLE).hexdigest().encode()


class Handler(BaseHTTPRequestHandler):
    """Gives each path's bodies in turn."""

    def do_GET(self):
        body = self.server.bodies[self.path].pop(0)
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


@pytest.fixture
def fetch(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(downloads, "RETRY_PAUSES", (0,))

    def read(files, checksums):
        server.bodies = {NAME: files, f"{NAME}.md5": checksums}
        file = SourceFile(f"http://127.0.0.1:{server.server_port}{NAME}", has_md5=True)
        return [record.doc_id for record in read_checked(file)]

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield read
        server.shutdown()


def test_a_file_that_fails_its_checksum_is_downloaded_again(fetch):
    assert fetch([WHOLE[:-1], WHOLE], [MD5, MD5]) == ["1"]
    assert fetch([WHOLE, WHOLE], [b"<html>Busy</html>", MD5]) == ["1"]


def test_one_that_fails_every_time_is_an_error(fetch):
    with pytest.raises(InputError, match=r"xml\.gz doesn't match its \.md5"):
        fetch([WHOLE[:-1]] * 2, [MD5] * 2)
