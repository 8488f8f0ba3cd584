"""`ontobeam link`."""

import argparse
import json
from typing import Any

from ontobeam.pipeline.commands import flags
from ontobeam.pipeline.errors import UsageError
from ontobeam.transforms.mentions import Mention


def add_to(commands: Any) -> None:
    parser = commands.add_parser(
        "link",
        help="link names, with no text around them",
        description="Links each name to a concept, and shows the other candidates.",
        epilog='Example: ontobeam link "heart attack" "breast and ovarian cancer" --type disease',
    )
    parser.add_argument("names", nargs="+", metavar="TEXT", help="a name; quote one with spaces")
    parser.add_argument(
        "--type",
        required=True,
        type=str.lower,
        help="what the names are: disease, chemical, gene, species or process",
    )
    parser.add_argument(
        "--json",
        action="store_true",
        help="print a JSON array, with an object for each name or each part of a composite",
    )
    flags.add_linking(parser)
    flags.add_min_score(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from ontobeam.pipeline.options import check_options

    options: dict[str, Any] = flags.run_options(args) | {"types": args.type, "given_spans": True}
    if not check_options(**options).sources:
        raise UsageError(f"{args.type} has no vocabulary: add --vocab {args.type}=SOURCE")

    from ontobeam.pipeline.annotator import Annotator

    annotator = Annotator(**options)
    mentions = [part for name in args.names for part in annotator.link(name, args.type)]
    if args.json:
        print(json.dumps([_as_json(mention) for mention in mentions], indent=2))
    else:
        print("\n\n".join(_as_text(mention) for mention in mentions))


def _as_json(mention: Mention) -> dict[str, Any]:
    columns = ("text", "entity_type", "part", "query", "concept_id", "concept_name", "score")
    return {column: getattr(mention, column) for column in (*columns, "status")} | {
        "candidates": [
            {"concept_id": each.concept_id, "concept_name": each.concept_name, "score": each.score}
            for each in mention.candidates
        ]
    }


def _as_text(mention: Mention) -> str:
    name = mention.text if mention.query == mention.text else f"{mention.text} [{mention.query}]"
    link = f"{mention.concept_id} {mention.concept_name}" if mention.concept_id else "not linked"
    width = max(len(candidate.concept_id) for candidate in mention.candidates)
    rows = (
        f"  {c.score:.3f}  {c.concept_id:<{width}}  {c.concept_name}" for c in mention.candidates
    )
    return "\n".join([f"{name} -> {link}", *rows])
