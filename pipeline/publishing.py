"""Copies a plan's models and indexes to where a cluster's workers can reach them."""

from dataclasses import replace

from ontobeam.pipeline.plan import Plan
from ontobeam.transforms.storage.artifacts import publish_index, publish_profile


def publish_plan(plan: Plan, folder: str) -> Plan:
    """The same plan, with the copies under `folder` in place of the launcher's files."""
    profile = publish_profile(replace(plan.options.profile, taggers=plan.taggers), folder)
    return replace(
        plan,
        options=replace(plan.options, profile=profile),
        taggers=profile.taggers,
        indexes={kind: publish_index(index, folder) for kind, index in plan.indexes.items()},
    )
