"""The part that each built-in type takes from a source that spans several types."""

from collections.abc import Mapping
from typing import NamedTuple, TypeVar

from ontobeam.ontology.readers.files import FormatError

Branch = TypeVar("Branch")


class MeshBranch(NamedTuple):
    trees: tuple[str, ...]
    supplementary_class: str | None


# None: the source has no branch for the type.
MESH_BRANCHES = {
    "disease": MeshBranch(("C", "F03"), "3"),
    "chemical": MeshBranch(("D",), "1"),
    "species": MeshBranch(("B",), "4"),
    "process": MeshBranch(("G",), None),
    "gene": None,
}
GO_NAMESPACES = dict.fromkeys(MESH_BRANCHES) | {"process": "biological_process"}


def own_branch(
    source: str, branches: Mapping[str, Branch | None], entity_type: str, root: str | None
) -> Branch | None:
    """The type's branch, or None for the whole source, which a user's own type gets."""
    if entity_type in branches and branches[entity_type] is None and not root:
        raise FormatError(
            f"{source} has no branch for the type {entity_type}; choose one with SOURCE#ID"
        )
    return branches.get(entity_type)
