"""Publication dates, in one form from every format."""

import re

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


def iso_date(year: str, month: str, day: str) -> str:
    """As much of an ISO date as is given, or "" without a year and a month."""
    if month[:3].lower() in _MONTHS and month.isalpha():
        month = str(_MONTHS.index(month[:3].lower()) + 1)
    if not (year and month.isdecimal()):
        return ""
    return "-".join(part.zfill(2) for part in (year, month, day) if part)


def first_year(date: str) -> int | None:
    year = re.search(r"[0-9]{4}", date)
    return int(year[0]) if year else None
