"""One module for each command. Heavy imports wait for `run`, so that --help is quick."""

COMMANDS = (
    "annotate",
    "refresh",
    "status",
    "evidence",
    "query",
    "export",
    "report",
    "index",
    "link",
    "train",
    "evaluate",
)
