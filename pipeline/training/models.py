"""Turns corpora and vocabularies into what each model is trained on."""

import argparse
import logging
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from ontobeam.models.checkpoints import fetch_checkpoint
from ontobeam.models.encoder import Encoder
from ontobeam.models.linking import Linking
from ontobeam.models.loading import choose_device
from ontobeam.models.profile import COMPACT_BASE, Checkpoint, load_profile
from ontobeam.models.tagger import Tagger
from ontobeam.models.training.encoder import train_encoder
from ontobeam.models.training.loop import Recipe
from ontobeam.models.training.masked_words import pretrain_on_words
from ontobeam.models.training.pretraining import pretrain
from ontobeam.models.training.reranker import train_reranker
from ontobeam.models.training.tagger import LabelledText, train_tagger
from ontobeam.models.training.verifier import train_verifier
from ontobeam.ontology.cache import cache_dir
from ontobeam.ontology.concepts import Scope
from ontobeam.ontology.index import Index
from ontobeam.ontology.sources import fetch_source, parse_vocab_flags, read_source
from ontobeam.pipeline.commands.flags import run_options
from ontobeam.pipeline.corpora import find_corpora
from ontobeam.pipeline.errors import UsageError
from ontobeam.pipeline.gold import read_corpora, read_corpus, read_documents
from ontobeam.pipeline.indexes import prepare_indexes
from ontobeam.pipeline.options import check_options, type_names
from ontobeam.pipeline.plan import make_plan
from ontobeam.pipeline.training import relations
from ontobeam.pipeline.training.labelling import labelled_texts
from ontobeam.pipeline.training.names_in_use import names_in_use
from ontobeam.pipeline.training.questions import collect_questions
from ontobeam.pipeline.training.synonyms import synonyms_of
from ontobeam.transforms.documents import Document

_log = logging.getLogger(__name__)


def train(args: argparse.Namespace) -> None:
    """`ontobeam train pretrain`, `tagger`, `encoder`, `reranker` or `relations`."""
    if args.output.exists() and any(p.name != "checkpoint" for p in args.output.iterdir()):
        raise UsageError(f"{args.output} is not empty: choose another --output")
    files = find_corpora(args.corpora)
    base, layers = args.base, getattr(args, "layers", None)
    if base == "compact" and not Path(base).is_dir():
        base = str(fetch_checkpoint(Checkpoint(str(COMPACT_BASE)), cache_dir()))
        layers = layers or getattr(args, "compact_layers", None)
    local = Path(base).is_dir() or base.startswith((".", "/"))
    recipe = Recipe(
        base=str(Path(base).resolve()) if local else base,
        epochs=args.epochs,
        learning_rate=args.learning_rate,
        batch_tokens=args.batch_tokens,
        seed=args.seed,
        train_embeddings=args.train_embeddings or bool(getattr(args, "pieces", 0)),
        device=choose_device(args.device),
        checkpoint_seconds=args.checkpoint_seconds,
        bfloat16=args.bfloat16,
        layers=layers,
    )
    fetch_checkpoint(Checkpoint(recipe.base), cache_dir())
    if args.model == "pretrain":
        documents = _documents(args.corpora)
        if args.masked_words or args.pieces:
            pretrain_on_words([each.text for each in documents], recipe, args.output, args.pieces)
        else:
            pretrain([(each.text, each.title_length) for each in documents], recipe, args.output)
    elif args.model == "tagger":
        _train_tagger(args, files, recipe)
    elif args.model == "relations":
        relations.train(args, recipe)
    elif args.model == "reranker" and args.in_context:
        corpora, silver = ([*map(read_corpus, own)] for own in (files, find_corpora(args.silver)))
        plan = make_plan(check_options(**run_options(args)))
        train_verifier(collect_questions(plan, corpora, silver, args.pairs), recipe, args.output)
    else:
        _train_on_names(args, read_corpora(files), recipe)
    if args.model == "pretrain":
        print(f"Saved the model in {args.output}. Give that folder as --base to train from it.")
    else:
        name = "relation model" if args.model == "relations" else args.model
        print(f"Saved the {name} in {args.output}. Name that folder in a profile to use it.")


def _train_tagger(args: argparse.Namespace, files: Sequence[str], recipe: Recipe) -> None:
    types = type_names([args.types]) if args.types else None
    texts, names = labelled_texts(files, types), _names(args.vocab, args.vocab_encoding)
    silver, once = (
        labelled_texts([file for each in own for file in find_corpora([each])], types, False)
        for own in (args.silver, args.once)
    )
    once += (LabelledText(d.text, d.title_length, (), ()) for d in _documents(args.unlabelled))
    random.Random(recipe.seed).shuffle(once)
    teachers = []
    if teacher := args.teacher or (args.unlabelled and "compact"):
        profile = load_profile(teacher)
        if not any(kind in text.types for text in texts for kind in profile.types):
            raise UsageError(f"the teacher {profile.name} tags none of the corpora's types")
        teachers = [Tagger(each, cache_dir(), recipe.device) for each in profile.taggers]
    usage = [document.text for document in _documents(args.names_from)]
    in_use = names_in_use(names, usage, [each.text for each in texts]) if usage else None
    train_tagger(
        texts, recipe, args.output, names, silver, teachers=teachers, once=once, in_use=in_use
    )


def _documents(inputs: Sequence[str]) -> Iterator[Document]:
    return (document for file in find_corpora(inputs) for document in read_documents(file))


def _names(vocab: Sequence[str], encoding: str | None) -> dict[str, list[str]]:
    names: dict[str, list[str]] = defaultdict(list)
    for spec in parse_vocab_flags(vocab, encoding) if vocab else []:
        for concept in read_source(fetch_source(spec)).concepts:
            names[spec.entity_type] += [n.text for n in concept.names if n.scope <= Scope.EXACT]
    return names


def _train_on_names(args: argparse.Namespace, corpus: Sequence[Document], recipe: Recipe) -> None:
    options = check_options(**run_options(args), given_spans=True)
    encoder = Encoder(options.profile.encoder, cache_dir(), recipe.device)
    indexes = {
        kind: Index(replace(each, known=None), encoder.fingerprint)
        for kind, each in prepare_indexes(options).items()
    }
    silver = read_corpora(find_corpora(args.silver))
    if args.model == "encoder":
        vocabularies = synonyms_of(indexes, encoder, corpus, silver, args.hold_back)
        teacher = None
        if args.teacher:
            teacher = Encoder(load_profile(args.teacher).encoder, cache_dir(), recipe.device)
        del indexes, silver
        train_encoder(vocabularies, recipe, args.output, args.pairs, args.pooling, teacher)
        return

    def search(index: Index, queries: Sequence[str]) -> list[list[tuple[str, str]]]:
        found = (index.nearest(vector, Linking.candidates) for vector in encoder.encode(queries))
        return [[(match.concept_id, match.name) for match in own] for own in found]

    searches = [partial(search, index) for index in indexes.values()]
    searched = list(zip(synonyms_of(indexes, encoder, corpus, silver), searches, strict=True))
    train_reranker(searched, recipe, args.output, args.pairs, args.confidence_penalty)
