"""The bounds that keep a reader's memory constant, whatever the file."""

# A full-text article has about 50,000 characters.
MAX_DOCUMENT_CHARS = 2_000_000
TEXT_TOO_LONG = f"the text is over the limit of {MAX_DOCUMENT_CHARS:,} characters"

# Unpacked. A workbook keeps its strings in one table, which has to be held whole.
MAX_WORKBOOK_BYTES = 512 * 2**20

# A record as it is written, with escapes, markup and other fields. No reader holds more of one.
MAX_RECORD_SIZE = 8 * MAX_DOCUMENT_CHARS
RECORD_TOO_LONG = (
    f"the record is too large; a document's limit is {MAX_DOCUMENT_CHARS:,} characters"
)
