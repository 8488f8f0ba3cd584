import pytest
import smart_open

from ontobeam.ontology.sources import fetch_source, parse_vocab_flags, read_source


@pytest.fixture(scope="session")
def read_flag():
    """Read the vocabulary of one --vocab value."""

    def read(flag):
        (spec,) = parse_vocab_flags([flag])
        return read_source(fetch_source(spec))

    return read


@pytest.fixture(scope="session")
def read_content(tmp_path_factory, read_flag):
    """Read a file of this content. Text is compressed as the name says; bytes are not."""
    folder = tmp_path_factory.mktemp("vocabularies")

    def read(content, name="vocabulary", entity_type="disease", root=None):
        path = folder / name
        if isinstance(content, bytes):
            path.write_bytes(content)
        else:
            with smart_open.open(path, "wb") as file:
                file.write(content.encode())
        return read_flag(f"{entity_type}={path}" + (f"#{root}" if root else ""))

    return read
