"""Turns --pmids and --query into inputs, by fetching their records from PubMed."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from ontobeam.transforms.documents import Skipped
from ontobeam.transforms.errors import InputError
from ontobeam.transforms.formats.pmid_lists import PmidList
from ontobeam.transforms.formats.settings import Download
from ontobeam.transforms.formats.sources import public_names
from ontobeam.transforms.pubmed.eutils import EUtilities
from ontobeam.transforms.pubmed.searches import fetch_records, search_pmids
from ontobeam.transforms.storage.urls import url_scheme


def download_inputs(
    client: EUtilities, lists: Mapping[str, PmidList], queries: Sequence[str], folder: str
) -> tuple[tuple[Download, ...], list[str]]:
    """Also gives the missing PMIDs. A record is fetched for the first list or query that has it."""
    names = (f"PubMed records listed in {name}" for name in public_names(map(_full, lists)))
    wanted = dict(zip(names, lists.values(), strict=True))
    for query in queries:
        pmids = search_pmids(client, query)
        if not pmids:
            raise InputError(f"PubMed finds nothing for --query {query!r}")
        places = {pmid: f"PMID {pmid}" for pmid in pmids}
        wanted[f"PubMed search: {' '.join(query.split())}"] = PmidList(places, [])

    inputs, missing, asked = [], [], set[str]()
    for number, (source, (places, skipped)) in enumerate(wanted.items()):
        new = [pmid for pmid in places if pmid not in asked]
        fetched = fetch_records(client, new, Path(folder, str(number)))
        asked.update(new)
        missing += fetched.missing
        lost = [Skipped(source, places[pmid], _not_returned(pmid)) for pmid in fetched.missing]
        inputs.append(Download(source, tuple(fetched.files), (*skipped, *lost)))
    return tuple(inputs), missing


def describe_missing(missing: Sequence[str]) -> str:
    count = f"{len(missing):,} PMID{'' if len(missing) == 1 else 's'}"
    shown = ", ".join(missing[:10]) + (", ..." if missing[10:] else "")
    return f"{count} didn't come back from PubMed: {shown}"


def _not_returned(pmid: str) -> str:
    return f"PMID {pmid} didn't come back from PubMed: it was deleted, or never given out"


def _full(file: str) -> str:
    return file if url_scheme(file) else os.path.realpath(file)
