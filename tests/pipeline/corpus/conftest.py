import base64
import gzip
import hashlib
import json
import shutil
import threading
from contextlib import contextmanager
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pyarrow.parquet as pq
import pytest

from ontobeam.models import int8
from ontobeam.pipeline.results.views import open_result
from ontobeam.transforms.recognize import Recognizer
from ontobeam.transforms.retrieve import Retriever

TEXTS = {
    "breast": "Tamoxifen in breast and ovarian cancer with BRCA1 mutations.",
    "kidney": "Cisplatin caused acute kidney injury (AKI). AKI was mild.",
    "asthma": "Aspirin and asthma in children.",
    "variant": "A first sentence. There was no asthma with BRCA1 c.68_69delAG or rs80357906.",
    "nothing": "A note on our methods.",
}


def citation(pmid, text, journal="Gut", version=1):
    return (
        f'<PubmedArticle><MedlineCitation><PMID Version="{version}">{pmid}</PMID><Article>'
        f"<Journal><Title>{journal}</Title></Journal><ArticleTitle>A study.</ArticleTitle>"
        f"<Abstract><AbstractText>{TEXTS[text]}</AbstractText></Abstract>"
        "</Article></MedlineCitation></PubmedArticle>"
    )


class Mirror:
    """A folder of PubMed's files. A record is the arguments of `citation`."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir(parents=True)

    def __str__(self):
        return str(self.folder)

    def add(self, number, *records, deleted=(), year=26, under=".", md5=False):
        body = "\n".join(citation(*record) for record in records)
        if deleted:
            pmids = "".join(f"<PMID>{pmid}</PMID>" for pmid in deleted)
            body += f"<DeleteCitation>{pmids}</DeleteCitation>"
        path = self.folder / under / f"pubmed{year}n{number:04}.xml.gz"
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(gzip.compress(f"<PubmedArticleSet>{body}</PubmedArticleSet>".encode()))
        if md5:
            digest = hashlib.md5(path.read_bytes()).hexdigest()
            path.with_name(f"{path.name}.md5").write_text(f"MD5({path.name})= {digest}\n")
        return path


class Guarded(SimpleHTTPRequestHandler):
    """Serves a folder to those who have the server's `secret`, as a password or as `?key=`."""

    def do_GET(self):
        log_in = base64.b64decode(self.headers.get("Authorization", "").removeprefix("Basic "))
        if self.server.secret in (log_in.decode().partition(":")[2], self.path.partition("=")[2]):
            return super().do_GET()
        return self.send_error(401)

    def log_request(self, code="-", size="-"):
        self.server.answers.append((self.path.partition("?")[0], int(code)))

    def log_message(self, *_):
        pass


@pytest.fixture(scope="session")
def guarded():
    @contextmanager
    def serve(folder, secret):
        handler = partial(Guarded, directory=folder)
        with (
            ThreadingHTTPServer(("127.0.0.1", 0), handler) as server,
            pytest.MonkeyPatch.context() as patch,
        ):
            patch.setenv("no_proxy", "127.0.0.1")
            server.secret, server.answers = secret, []
            server.host = f"127.0.0.1:{server.server_port}"
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            try:
                yield server
            finally:
                server.shutdown()

    return serve


@pytest.fixture(scope="session")
def files_with():
    """The files under some folders that have this text in their name or content."""

    def find(text, *folders):
        def content(path):
            if path.suffix == ".parquet" and "_delta_log" not in path.parts:
                return repr(pq.ParquetFile(path).read().to_pylist()).encode()
            # Megabytes of a model's weights spell any short word somewhere.
            return b"" if path.suffix == ".safetensors" else path.read_bytes()

        paths = (path for folder in folders for path in folder.rglob("*") if path.is_file())
        return [path for path in paths if text in path.name or text.encode() in content(path)]

    return find


@pytest.fixture(scope="module", autouse=True)
def compiled_once():
    """Compiling the same three networks anew would be half of each tiny launch."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(int8, "Int8Network", cache(int8.Int8Network))
        yield


@pytest.fixture(scope="session")
def new_mirror(tmp_path_factory):
    return lambda: Mirror(tmp_path_factory.mktemp("mirror") / "pubmed")


@pytest.fixture
def mirror(new_mirror):
    return new_mirror()


@pytest.fixture
def corpus(tmp_path):
    return tmp_path / "corpus"


@pytest.fixture
def refresh(ontobeam, mirror, corpus):
    """Gives what it printed, or with `fails` its message."""

    def run(*flags, source=mirror, output=corpus, fails=False):
        status, out, err = ontobeam("refresh", *filter(None, [source]), "--output", output, *flags)
        assert bool(status) == fails, err
        assert "Traceback" not in err
        return err if fails else out

    return run


def _rounded(value):
    if isinstance(value, dict):
        return {key: _rounded(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_rounded(each) for each in value]
    return pytest.approx(value, abs=1e-3) if isinstance(value, float) else value


@pytest.fixture(scope="session")
def contents():
    """All that a reader sees of a run or a corpus, with scores that compare approximately."""

    def read(folder):
        with open_result(str(folder)) as result:
            order = {"mentions": 'doc_id, start, "end", entity_type, part', "concepts": "1, 3"}
            order["relations"] = "doc_id, subject_id, object_id"
            tables = {
                view: result.sql.view(view).order(order.get(view, "1, 2")).to_arrow_table()
                for view in ("documents", "mentions", "concepts", "relations", "errors")
            }
            counts = result.manifest["counts"]
            return {view: _rounded(table.to_pylist()) for view, table in tables.items()} | {
                "counts": {key: counts[key] for key in counts if "records" not in key},
                "commonest": result.manifest["commonest_concepts"],
            }

    return read


@pytest.fixture
def annotated(ontobeam, contents, vocab_flags, tmp_path):
    def annotate(*arguments, flags=vocab_flags):
        out = tmp_path / "annotated"
        shutil.rmtree(out, ignore_errors=True)
        status, _, err = ontobeam("annotate", *arguments, "--output", out, *flags)
        assert status == 0, err
        return contents(out)

    return annotate


@pytest.fixture
def manifest(ontobeam, corpus):
    return lambda folder=corpus: json.loads(ontobeam("status", folder, "--json")[1])


@pytest.fixture
def ids(corpus):
    def read(folder=corpus, view="documents", since=None):
        with open_result(str(folder), since) as result:
            return sorted(int(row[0]) for row in result.sql.view(view).select("doc_id").fetchall())

    return read


@pytest.fixture
def inference(monkeypatch):
    """Each call gives the ids that were tagged, and those that were linked, since the last."""
    seen = {Recognizer: [], Retriever: []}
    for stage, found in seen.items():

        def watched(self, documents, call=stage.__call__, found=found):
            found.extend(int(document.doc_id) for document in documents)
            return call(self, documents)

        monkeypatch.setattr(stage, "__call__", watched)

    def take():
        taken = tuple(sorted(found) for found in seen.values())
        for found in seen.values():
            found.clear()
        return taken

    return take
