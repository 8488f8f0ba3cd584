"""Searches PubMed and fetches its records, within E-utilities' limits on paging."""

import gzip
import logging
from collections.abc import Iterable
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, tostring

from tqdm import tqdm

from ontobeam.transforms.errors import InputError
from ontobeam.transforms.pubmed.eutils import EUtilities

SEARCH_CAP = 9_999  # The manual says 10,000. No paging goes past it, nor does the history server.
MAX_RECORDS = 1_000_000  # Beyond this, NCBI asks for its bulk files to be used.
FETCH_BATCH = 200
_FIRST_DAY, _LAST_DAY = date(1700, 1, 1), date(2200, 1, 1)
_LAST_PMID = 999_999_999

_log = logging.getLogger(__name__)


class Fetched(NamedTuple):
    files: list[str]  # PubMed XML, gzipped.
    missing: list[str]  # The PMIDs that didn't come back: deleted, or never given out.


def search_pmids(client: EUtilities, query: str, since: date | None = None) -> list[str]:
    """Every PMID of a query, in rising order, or those added or revised on or after a day.

    PubMed's days are those of the US East Coast, and it indexes a record some time after dating
    it, so a caller that must miss nothing goes back a few days.
    """
    if not query.strip():
        raise InputError("the query is empty")
    term = query
    if since:
        ranges = (f'"{since:%Y/%m/%d}"[{field}] : "3000"[{field}]' for field in ("lr", "crdt"))
        term = f"({query}) AND (({') OR ('.join(ranges)}))"
    answer = _search(client, {"term": term})
    _report_ignored_words(answer)
    count, pmids = _hits(answer)
    if count > MAX_RECORDS:
        raise InputError(_too_many(f"the query finds {count:,} records"))
    if len(pmids) < count:
        _log.info("The query finds %s records; listing them by date", f"{count:,}")
        pmids = _by_days(client, term, _FIRST_DAY, _LAST_DAY)
    if len(pmids) < count:
        raise InputError(
            f"PubMed counts {count:,} records for the query, but listed {len(pmids):,}; "
            "it may have been updated meanwhile, so try again"
        )
    return sorted(pmids, key=int)


def fetch_records(client: EUtilities, pmids: Iterable[str], folder: str | Path) -> Fetched:
    """Write the records to `folder`, as efetch-00001.xml.gz and on, replacing such files."""
    wanted = list(dict.fromkeys(pmids))
    if len(wanted) > MAX_RECORDS:
        raise InputError(_too_many(f"{len(wanted):,} PMIDs were asked for"))
    Path(folder).mkdir(parents=True, exist_ok=True)
    files: list[str] = []
    with tqdm(desc="Fetching from PubMed", total=len(wanted), unit=" records", disable=None) as bar:
        # A busy server leaves records out without a word, so the missing are asked for again.
        for _ in range(2):
            received: set[str] = set()
            for start in range(0, len(wanted), FETCH_BATCH):
                path = Path(folder, f"efetch-{len(files) + 1:05}.xml.gz")
                if batch := _fetch_batch(client, wanted[start : start + FETCH_BATCH], path):
                    files.append(str(path))
                    received |= batch
                    bar.update(len(batch))
            wanted = [pmid for pmid in wanted if pmid not in received]
    return Fetched(files, wanted)


def _fetch_batch(client: EUtilities, pmids: list[str], path: Path) -> set[str]:
    answer = client.call("efetch", {"id": ",".join(pmids)}, "PubmedArticleSet")
    citations = (*answer.iterfind("*/MedlineCitation"), *answer.iterfind("*/BookDocument"))
    received = {citation.findtext("PMID", "").strip() for citation in citations}
    if received:
        path.write_bytes(gzip.compress(tostring(answer, "utf-8"), compresslevel=1))
    return received


def _by_days(client: EUtilities, term: str, first: date, last: date) -> set[str]:
    """Halve the span of days until each part fits. A record has one Entrez date, for good."""
    days = {"datetype": "edat", "mindate": f"{first:%Y/%m/%d}", "maxdate": f"{last:%Y/%m/%d}"}
    if first == last:
        return _by_numbers(client, term, days, 1, _LAST_PMID)
    count, pmids = _hits(_search(client, {"term": term, **days}))
    if len(pmids) >= count:
        return pmids
    middle = first + (last - first) // 2
    earlier = _by_days(client, term, first, middle)
    return earlier | _by_days(client, term, middle + timedelta(days=1), last)


def _by_numbers(
    client: EUtilities, term: str, day: dict[str, str], low: int, high: int
) -> set[str]:
    """Old citations are dated by their year alone, so one day can hold more than the cap."""
    whole = (low, high) == (1, _LAST_PMID)
    ranged = term if whole else f"({term}) AND {low}:{high}[uid]"
    count, pmids = _hits(_search(client, {"term": ranged, **day}))
    numbers = sorted(number for number in map(int, pmids) if low <= number < high)
    if len(pmids) >= count or not numbers or count > high - low + 1:
        return pmids  # If some are lacking, the caller's count will tell.
    middle = numbers[len(numbers) // 2]
    lower = _by_numbers(client, term, day, low, middle)
    return lower | _by_numbers(client, term, day, middle + 1, high)


def _search(client: EUtilities, parameters: dict[str, str]) -> Element:
    return client.call("esearch", {**parameters, "retmax": str(SEARCH_CAP)}, "eSearchResult")


def _hits(answer: Element) -> tuple[int, set[str]]:
    count = answer.findtext("Count", "").strip()
    pmids = {(each.text or "").strip() for each in answer.iterfind("IdList/Id")}
    if not all(number.isdecimal() for number in (count, *pmids)):
        raise InputError("PubMed's answer to the search lacks its count or its PMIDs")
    return int(count), pmids


def _report_ignored_words(answer: Element) -> None:
    """PubMed drops what it doesn't understand, and searches for the rest."""
    problems = {
        "ErrorList/PhraseNotFound": "found nothing for",
        "ErrorList/FieldNotFound": "knows no field",
        "WarningList/QuotedPhraseNotFound": "doesn't index the phrase",
        "WarningList/PhraseIgnored": "ignored",
    }
    for path, problem in problems.items():
        for each in answer.iterfind(path):
            _log.warning("PubMed %s %r", problem, (each.text or "")[:100])


def _too_many(problem: str) -> str:
    return f"{problem}, and the limit is {MAX_RECORDS:,}; for so many, use PubMed's baseline files"
