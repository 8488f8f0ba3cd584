"""The project's own small tables of names."""

from importlib.resources import files


def table_rows(name: str) -> list[list[str]]:
    """The cells of a table in this folder, without its comments."""
    lines = files(__name__).joinpath(name).read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines if line and not line.startswith("#")]
