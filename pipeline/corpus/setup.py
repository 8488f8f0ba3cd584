"""A corpus's own models and indexes: making and copying them, and reading them back as a plan."""

import logging
from collections.abc import Mapping
from dataclasses import asdict, is_dataclass, replace
from types import UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

from apache_beam.options.pipeline_options import PipelineOptions

from ontobeam.models.profile import Profile
from ontobeam.ontology.catalog import DEFAULT_SET
from ontobeam.ontology.index import IndexDescriptor
from ontobeam.ontology.sources import parse_vocab_flags
from ontobeam.pipeline.corpus.settings import Overrides, identity, stored_overrides
from ontobeam.pipeline.corpus.states import State
from ontobeam.pipeline.manifest import describe_run
from ontobeam.pipeline.options import Options, check_options, wanted_types
from ontobeam.pipeline.plan import Plan
from ontobeam.pipeline.run import launcher_plan, publish_plan
from ontobeam.transforms.corpus.vacuum import ARTIFACTS
from ontobeam.transforms.formats.inputs import Inputs
from ontobeam.transforms.storage.artifacts import local_checkpoint, local_index
from ontobeam.transforms.storage.store import Store

_DEFAULTS = {"vocab": [DEFAULT_SET], "known_mentions": [], "profile": "compact"}
_HERE = "corpus:"  # Stands for the corpus's location, so that it can be moved.

_log = logging.getLogger(__name__)


def new_setup(
    store: Store, flags: Mapping[str, Any], overrides: Overrides, device: str, beam: PipelineOptions
) -> State:
    """From the installed models and vocabularies: for a first refresh, and for --rebuild."""
    options = _with_overrides(check_options(**flags, device=device), overrides)
    flags = _DEFAULTS | dict(flags)
    return _describe(store, launcher_plan(options, beam), flags, flags, {})


def relinked_setup(
    store: Store,
    state: State,
    given: Mapping[str, Any],
    overrides: Overrides,
    device: str,
    beam: PipelineOptions,
) -> State:
    """With the corpus's own models; and its own indexes, unless a flag names what goes in them."""
    plan, before = stored_plan(store, state, device), state["setup"]
    flags = before["flags"] | dict(given)
    options = replace(
        plan.options,
        profile=_local_profile(plan.options.profile),
        min_score=flags.get("min_score", plan.options.min_score),
    )
    if not given.keys() & {"vocab", "known_mentions"}:
        indexes = {kind: local_index(index) for kind, index in plan.indexes.items()}
        plan = Plan(_with_overrides(options, overrides), options.profile.taggers, indexes)
        return _describe(store, plan, flags, {}, before["identities"])
    sources = parse_vocab_flags(flags["vocab"], flags.get("vocab_encoding"))
    types = wanted_types(options.profile, flags["vocab"], flags.get("types"), given_spans=False)
    for source in sources:
        if source.entity_type not in types:
            _log.info("Leaving out %s: the corpus has no type %s", source.name, source.entity_type)
    options = replace(
        _with_overrides(replace(options, types=types), overrides),
        sources=tuple(source for source in sources if source.entity_type in types),
        known_mentions=tuple(flags["known_mentions"]),
    )
    read = {name: flags[name] for name in ("vocab", "known_mentions")}
    return _describe(store, launcher_plan(options, beam), flags, read, before["identities"])


def stored_plan(store: Store, state: State, device: str) -> Plan:
    setup, settings = _respelled(state["setup"], _HERE, store.url("")), state["settings"]
    profile = _typed(Profile, setup["profile"])
    options = Options(
        profile=profile,
        types=tuple(settings["types"]),
        sources=(),
        known_mentions=tuple(settings["known_mentions"]),
        min_score=settings["min_score"],
        given_spans=False,
        device=device,
    )
    indexes = {kind: _typed(IndexDescriptor, each) for kind, each in setup["indexes"].items()}
    return Plan(_with_overrides(options, stored_overrides(state)), profile.taggers, indexes)


def _with_overrides(options: Options, overrides: Overrides) -> Options:
    for kind in {rule.entity_type for rule in overrides.rules}.difference(options.types):
        _log.warning("Leaving out the overrides for %s: the corpus has no such type", kind)
    rules = tuple(rule for rule in overrides.rules if rule.entity_type in options.types)
    return replace(options, overrides=rules, overrides_file=overrides.file)


def _local_profile(profile: Profile) -> Profile:
    return replace(
        profile,
        taggers=tuple(map(local_checkpoint, profile.taggers)),
        encoder=local_checkpoint(profile.encoder),
        reranker=local_checkpoint(profile.reranker),
    )


def _describe(
    store: Store,
    plan: Plan,
    flags: Mapping[str, Any],
    read: Mapping[str, Any],
    identities: Mapping[str, Any],
) -> State:
    """`read` has the flags whose files went into this plan; `identities` are the others'."""
    plan.corrections()  # A rule that names no concept of the vocabulary must not be stored.
    description = describe_run(plan, Inputs([], []), "")
    in_effect = {"types": list(plan.options.types), "min_score": plan.options.min_score}
    own = publish_plan(plan, store.url(ARTIFACTS))
    indexes = {kind: asdict(index) for kind, index in own.indexes.items()}
    copies = {"profile": asdict(own.options.profile), "indexes": indexes}
    names: set[str] = set()
    setup = _respelled(copies, store.url(""), _HERE, names) | {
        "flags": flags,
        "in_effect": in_effect,
        "identities": dict(identities)
        | {name: identity(name, value) for name, value in {**read, **in_effect}.items()},
        "artifacts": sorted({"/".join(name.split("/")[:2]) for name in names}),
    }
    return {key: description[key] for key in ("settings", "models", "vocabularies")} | {
        "setup": setup
    }


def _respelled(value: Any, old: str, new: str, names: set[str] | None = None) -> Any:
    """With another beginning for each artifact's path. `names` collects them."""
    if isinstance(value, dict):
        return {key: _respelled(each, old, new, names) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_respelled(each, old, new, names) for each in value]
    if not (isinstance(value, str) and value.startswith(f"{old}{ARTIFACTS}/")):
        return value
    if names is not None:
        names.add(value.removeprefix(old))
    return new + value.removeprefix(old)


def _typed(kind: Any, value: Any) -> Any:
    """Undoes `asdict` and JSON, by the type's own annotations."""
    if value is None:
        return None
    arguments = get_args(kind)
    if get_origin(kind) in (UnionType, Union):
        return _typed(arguments[0], value)
    if isinstance(kind, type) and is_dataclass(kind):
        hints = get_type_hints(kind)
        return kind(**{name: _typed(hints[name], each) for name, each in value.items()})
    if get_origin(kind) is tuple:
        kinds = arguments[:1] * len(value) if arguments[-1] is ... else arguments
        return tuple(map(_typed, kinds, value))
    return value
