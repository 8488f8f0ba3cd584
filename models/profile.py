"""A profile: the TOML file that names a run's models and their settings."""

import logging
import tomllib
from collections.abc import Collection
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal, TypedDict, get_type_hints

import msgspec
import tomli_w

from ontobeam.models.calibration import CONCEPT_WEIGHTS, UNFITTED, Calibration
from ontobeam.models.errors import ModelError
from ontobeam.models.linking import Linking

Role = Literal["tagger", "encoder", "reranker", "relations"]
BY_TOKEN = ("tagger", "relations")  # The roles whose networks give a row for each token.

_WEIGHTS = "compact-4"  # Names the shipped weights, so that a calibration can say which it fits.
SHIPPED_PROFILES = ("compact", "biobert")
BACKENDS = ("int8", "torch")
_PROFILES = Path(__file__).parent / "profiles"
COMPACT_BASE = (Path(__file__).parent / "weights" / "base").resolve()
_ON_COMPACT_BASE = {str(COMPACT_BASE.with_name(name)) for name in ("tagger", "encoder", "reranker")}
# The fields of Checkpoint that only one table may set. Any table may set the others.
_ONLY_IN = {"pooling": "[encoder]", "types": "[[taggers]]", "min_confidence": "[[taggers]]"}
_FIT_AGAIN = (
    "The calibration in %s %s. To fit it again: "
    "ontobeam train calibrate CORPUS --profile %s --output NEW.toml"
)

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Checkpoint:
    model: str  # A hub id, or a folder's absolute path.
    revision: str | None = None
    differences: str | None = None  # A folder of changes to `model`; see differences.py.
    max_length: int | None = None
    lower_case: bool | None = None
    pooling: str | None = None  # For an encoder that is a plain transformers checkpoint.
    types: tuple[tuple[str, str], ...] = ()  # For a tagger: each type, and its label there.
    min_confidence: float | None = None  # For a tagger: see `Tagger.tag`.
    backend: str | None = None  # One of BACKENDS, for a CPU; None is the first.


@dataclass(frozen=True)
class Profile:
    name: str
    taggers: tuple[Checkpoint, ...]
    encoder: Checkpoint
    reranker: Checkpoint
    calibration: Calibration | None = None
    min_score: float = 0.5
    type_calibrations: tuple[tuple[str, Calibration], ...] = ()  # For the types that were fitted.
    linking: Linking = Linking()  # noqa: RUF009
    context: str | None = None  # The file that `train context` wrote.
    relations: Checkpoint | None = None

    def calibration_of(self, entity_type: str) -> Calibration:
        own = dict(self.type_calibrations).get(entity_type) or self.calibration or UNFITTED
        if self.linking.order == "evidence":
            return own
        # The papers' sum of two scores, scaled so that a perfect match has odds of about 50.
        share = self.linking.relevance_weight if self.linking.reranked else 0.0
        summed = {"concept_bias": -10.0, "cosine": 14 * (1 - share), "relevance": 14 * share}
        kept = {name: UNFITTED[name] for name in ("outnamed", "species")}
        return own | dict.fromkeys(CONCEPT_WEIGHTS, 0.0) | summed | kept

    @property
    def types(self) -> tuple[str, ...]:
        return tuple(entity_type for tagger in self.taggers for entity_type, _ in tagger.types)


class _TopLevel(TypedDict, total=False):
    extends: str
    taggers: list[Any]
    encoder: Any
    reranker: Any
    relations: Any
    backend: str
    calibration: dict[str, Any]
    linking: Any
    context: str
    min_score: float
    fitted_to: str


def load_profile(name: str | Path) -> Profile:
    """Reads a shipped profile by its name, or a user's own from a file."""
    path = _PROFILES / f"{name}.toml" if name in SHIPPED_PROFILES else Path(name)
    if not path.is_file():
        shipped = ", ".join(SHIPPED_PROFILES)
        raise ModelError(f"no profile {name}: give one of {shipped}, or a TOML file")
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        return _parse(table, str(name), path.resolve().parent)
    except (OSError, ValueError, RecursionError) as error:
        raise ModelError(f"profile {name}: {error}") from error


def save_profile(profile: Profile, path: Path) -> None:
    """Writes what sets the profile apart from a shipped one, whose files move with the package."""
    base = load_profile(profile.name if profile.name in SHIPPED_PROFILES else "compact")

    def table_of(checkpoint: Checkpoint) -> dict[str, Any]:
        values = asdict(checkpoint) | {"types": dict(checkpoint.types) or None}
        return {key: value for key, value in values.items() if value is not None}

    table: dict[str, Any] = {"extends": base.name, "min_score": profile.min_score}
    if profile.taggers != base.taggers:
        table["taggers"] = [table_of(tagger) for tagger in profile.taggers]
    for role in ("encoder", "reranker", "relations"):
        if getattr(profile, role) not in (getattr(base, role), None):
            table[role] = table_of(getattr(profile, role))
    if profile.calibration:
        table["fitted_to"] = _WEIGHTS
        own = dict(profile.type_calibrations)
        table["calibration"] = profile.calibration | ({"types": own} if own else {})
    table["linking"] = asdict(profile.linking)
    if profile.context != base.context:
        beside = profile.context and Path(profile.context).parent == path.resolve().parent
        table["context"] = Path(profile.context or "").name if beside else profile.context or ""
    path.write_text(tomli_w.dumps(table), encoding="utf-8")


def _parse(table: dict[str, Any], name: str, folder: Path) -> Profile:
    table = _checked(table, _TopLevel, "the top level")
    values: dict[str, Any] = {}
    if "extends" in table:
        if table["extends"] not in SHIPPED_PROFILES:
            raise ValueError(f"extends must be one of {', '.join(SHIPPED_PROFILES)}")
        values = dict(vars(load_profile(table["extends"])))
    if "taggers" in table:
        values["taggers"] = tuple(_tagger(entry, folder) for entry in table["taggers"])
    for role in ("encoder", "reranker"):
        if role in table:
            values[role] = _checkpoint(table[role], folder, f"[{role}]")
            # A calibration holds only for the models that it was fitted to.
            values |= {"calibration": None, "type_calibrations": (), "min_score": Profile.min_score}
            values["linking"] = Linking()  # Nor do the short cuts that were tuned for them.
    if "relations" in table:
        values["relations"] = _checkpoint(table["relations"], folder, "[relations]")
    elif not values.get("relations") and name != "compact":
        # It reads only words and types, so it suits any tagger and vocabulary.
        values["relations"] = load_profile("compact").relations
    if "backend" in table and all(values.get(role) for role in ("taggers", "encoder", "reranker")):
        if table["backend"] not in BACKENDS:
            raise ValueError(f"backend must be one of {', '.join(BACKENDS)}")
        own = partial(replace, backend=table["backend"])
        values["taggers"] = tuple(map(own, values["taggers"]))
        roles = ("encoder", "reranker", "relations")
        values |= {role: own(values[role]) for role in roles if values.get(role)}
    if "calibration" in table:
        general, by_type = _calibrations(table["calibration"])
        inherits = "extends" in table and not table.keys() >= {"taggers", "reranker"}
        if unknown := {name for own in (general, *by_type.values()) for name in own} - {*UNFITTED}:
            problem = f"is not used, since this release has no weight named {min(unknown)}"
            _log.warning(_FIT_AGAIN, name, problem, name)
            table.pop("min_score", None)  # It was fitted with the rest.
        else:
            if inherits and table.get("fitted_to") != _WEIGHTS:
                problem = "was fitted to other models than this release's, so its scores may be off"
                _log.warning(_FIT_AGAIN, name, problem, name)
            values["calibration"] = general = UNFITTED | general
            values["type_calibrations"] = tuple((k, general | own) for k, own in by_type.items())
    if "linking" in table:
        settings = _checked(table["linking"], Linking, "[linking]")
        values["linking"] = replace(values.get("linking", Linking()), **settings)
    if "context" in table:
        given = table["context"]
        values["context"] = str((folder / Path(given).expanduser()).resolve()) if given else None
    if "min_score" in table:
        values["min_score"] = table["min_score"]
    if missing := [role for role in ("taggers", "encoder", "reranker") if not values.get(role)]:
        raise ValueError(f'it names no {missing[0]}; add extends = "compact" to use the shipped')
    values["name"] = name
    profile = Profile(**values)
    if not 0 <= profile.min_score <= 1:
        raise ValueError("min_score must be between 0 and 1")
    if twice := [each for each in profile.types if profile.types.count(each) > 1]:
        raise ValueError(f"it has two taggers for {twice[0]}")
    return profile


def _calibrations(table: dict[str, Any]) -> tuple[dict[str, float], dict[str, dict[str, float]]]:
    """The general weights, and those of types, which take from them what they leave out."""
    general = dict(table)
    try:
        by_type = msgspec.convert(general.pop("types", {}), dict[str, dict[str, float]])
        general = msgspec.convert(general, dict[str, float])
    except msgspec.ValidationError as error:
        raise ValueError(
            f"[calibration] holds weights, and a table for each type: {error}"
        ) from error
    return general, {kind.lower(): own for kind, own in by_type.items()}


def _tagger(table: Any, folder: Path) -> Checkpoint:
    if not isinstance(table, dict):
        raise ValueError("[[taggers]] must be a table")
    types = table.get("types", [])
    if not isinstance(types, list | dict):
        raise ValueError(f"types in [[taggers]] can't be {types!r}")
    pairs = types.items() if isinstance(types, dict) else zip(types, types, strict=True)
    labels = tuple((str(entity_type).lower(), str(label)) for entity_type, label in pairs)
    tagger = _checkpoint(table | {"types": labels}, folder, "[[taggers]]")
    if not labels:
        raise ValueError('each of [[taggers]] needs its types, such as types = ["disease"]')
    return tagger


def _checkpoint(table: Any, folder: Path, place: str) -> Checkpoint:
    table = _checked(table, Checkpoint, place, [key for key in _ONLY_IN if _ONLY_IN[key] != place])
    if not table.get("model"):
        raise ValueError(f"{place} needs a model: a hub id or a folder")
    if table.get("max_length", 8) < 8:
        raise ValueError(f"max_length in {place} must be at least 8")
    if table.get("backend", BACKENDS[0]) not in BACKENDS:
        raise ValueError(f"backend in {place} must be one of {', '.join(BACKENDS)}")
    paths: dict[str, Any] = {
        key: str(path.resolve())
        for key in ("model", "differences")
        if key in table
        for path in [folder / Path(table[key]).expanduser()]
        if key == "differences" or table[key].startswith((".", "~")) or path.is_dir()
    }
    if paths.get("differences") in _ON_COMPACT_BASE:  # An older profile names MiniLM for them.
        paths |= {"model": str(COMPACT_BASE), "revision": None}
    return Checkpoint(**table | paths)


def _checked(table: Any, record: type, place: str, without: Collection[str] = ()) -> dict[str, Any]:
    """The table's settings, each of the type that the record gives its field of that name."""
    if not isinstance(table, dict):
        raise ValueError(f"{place} must be a table")
    kinds = {key: kind for key, kind in get_type_hints(record).items() if key not in without}
    settings = {}
    for key, value in table.items():
        if key not in kinds:
            raise ValueError(f"unknown key {key!r} in {place}; the keys are {', '.join(kinds)}")
        try:
            typed = msgspec.convert(value, kinds[key])
        except msgspec.ValidationError as error:
            raise ValueError(f"{key} in {place} can't be {value!r}: {error}") from error
        # 2 isn't made 2.0, since a corpus knows its profile by a hash of the values' text.
        settings[key] = value if typed == value else typed
    return settings
