"""Text for a terminal, which would obey the control characters in what comes from files."""

import re

from ontobeam.ontology.addresses import without_secrets

# Controls, line separators, the marks that turn the direction of writing, and lone surrogates.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def one_line(text: str) -> str:
    """Spells out each control character, as in \\x1b and \\n."""
    return _CONTROL.sub(lambda control: ascii(control[0])[1:-1], text)


def printable(text: str) -> str:
    """The same, for a message that may have several lines, or an address with a secret."""
    return "\n".join(map(one_line, without_secrets(text).split("\n")))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
