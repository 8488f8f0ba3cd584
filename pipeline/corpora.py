"""Finds annotated corpora, with no heavy import."""

from collections.abc import Sequence

from ontobeam.transforms.formats.craft import find_craft, without_split
from ontobeam.transforms.formats.inputs import find_inputs


def find_corpora(patterns: Sequence[str], split: str = "train") -> list[str]:
    """The files to read. CRAFT counts as one, `PATH#SPLIT`, with `split` if it names none."""
    craft = {pattern: path for pattern in patterns if (path := find_craft(pattern))}
    others = [pattern for pattern in patterns if pattern not in craft]
    return (find_inputs(others).files if others else []) + [
        f"{path}#{pattern[len(without_split(pattern)) + 1 :] or split}"
        for pattern, path in craft.items()
    ]
