#!/usr/bin/env bash
# Trains the compact profile into models/weights, and prints its calibration.
# Usage: benchmarks/train_compact.sh DATA WORK. Run it again to go on after an interruption.
# Add --bfloat16 to the commands if the processor has it: they are then three times as fast.
set -euo pipefail
data=$1 work=$2 here=$(dirname "$0")
craft=$work/craft
recent=$data/recent-abstracts.jsonl.xz
go=(--vocab "process=$data/vocab/go-2015-07-11.obo.gz")
both_go=("${go[@]}" --vocab "process=$data/vocab/go-2019-01-27-three-terms.obo.gz")
vocab=(
    --vocab "disease=$data/vocab/mesh-2024-diseases.tsv.gz"
    --vocab "chemical=$data/vocab/mesh-2024-chemicals.tsv.gz"
    --vocab "gene=$data/vocab/Homo_sapiens.gene_info.gz"
)
cells=(--vocab cell_type=cl-bundled)
default=(--vocab bundled "${both_go[@]}")
corpora=("$work/train" "$craft#train")

train() {
    local model=$1 folder=$work/$2
    shift 2
    [ -f "$folder/recipe.json" ] || ontobeam train "$model" "$@" --output "$folder"
}

pack() { python "$here/pack_weights.py" "$@"; }

# The stored model's own folder, for a round that starts from it.
stored() {
    python -c 'from ontobeam.models.checkpoints import fetch_checkpoint
from ontobeam.models.profile import load_profile
from ontobeam.ontology.cache import cache_dir
print(fetch_checkpoint(load_profile("compact").taggers[0], cache_dir()))'
}

for step in corpora silver calibration; do python "$here/prepare_$step.py" "$data" "$work"; done
rm -f "$work"/{names,taught,prior,calibrated,final}.{toml,context.json}

# The encoder's teacher starts from MiniLM itself, and has three rounds.
large=("${vocab[@]}" --vocab starter --no-train-embeddings)
train encoder encoder-1 "$work/train" "${large[@]}" --base sentence-transformers/all-MiniLM-L6-v2 \
    --epochs 3 --pairs 5000 --batch-tokens 1300 --learning-rate 1.5e-4
train encoder encoder-2 "${corpora[@]}" "${large[@]}" "${go[@]}" --base "$work/encoder-1" \
    --epochs 2 --pairs 7500 --batch-tokens 1300 --learning-rate 1.2e-4 --seed 1
train encoder encoder-3 "${corpora[@]}" "${large[@]}" "${go[@]}" --base "$work/encoder-2" \
    --epochs 4 --pairs 14000 --batch-tokens 3072 --learning-rate 2e-4 --seed 2
printf 'extends = "compact"\n[encoder]\nmodel = "./encoder-3"\n' >"$work/teacher.toml"
train encoder encoder "${corpora[@]}" "${default[@]}" --silver "$work/silver/links.pubtator" \
    --teacher "$work/teacher.toml" --profile "$work/teacher.toml" --hold-back
pack encoder "$work/encoder"

# The tagger's teacher has all six layers, and three rounds too.
names=()
for file in "$work"/names/*.tsv; do names+=(--vocab "$(basename "$file" .tsv)=$file"); done
train tagger tagger-1 "${corpora[@]}" --epochs 5 --batch-tokens 1100 \
    --once "$work/once" --once "$work/thrice" --once "$work/thrice" --once "$work/thrice" \
    --names-from "$work/unlabelled.jsonl" "${names[@]}" "${go[@]}"
train tagger tagger-2 "${corpora[@]}" --base "$work/tagger-1" --epochs 2 --batch-tokens 1100 \
    --learning-rate 1.5e-4 --seed 1 --once "$work/once" --once "$work/thrice" \
    --names-from "$work/unlabelled.jsonl" "${names[@]}" "${go[@]}"
pack tagger "$work/tagger-1" "$work/tagger-2"
later=("$work/train/biored.pubtator" "$craft#train" --epochs 2 --once "$work/thrice")
for name in bc2gn bc5cdr ncbi nlm-gene tmvar; do later+=(--once "$work/train/$name.pubtator"); done
train tagger tagger-3 "${later[@]}" --base "$(stored)" --batch-tokens 1100 --learning-rate 1.2e-4 \
    --seed 2 --silver "$work/silver/first.pubtator"
pack tagger "$work/tagger-3"
train tagger tagger "${later[@]}" --base "$work/tagger-3" --layers 4 --teacher compact \
    --learning-rate 2.5e-4 --seed 3 --once "$work/once" --once "$work/silver/drugprot.pubtator" \
    --silver "$work/silver/second.pubtator" --unlabelled "$work/silver/unlabelled.jsonl" \
    --vocab gene=genes-bundled --names-from "$work/unlabelled.jsonl"
pack tagger "$work/tagger"

ontobeam train context "${corpora[@]}" "${vocab[@]}" "${cells[@]}" --names-only \
    --short-forms "$recent" --output "$work/names.toml"
# CRAFT's development articles teach processes only after they have served for the calibration.
ontobeam train context "$craft#train" "${both_go[@]}" --profile "$work/names.toml" \
    --output "$work/taught.toml"

# The cross-encoder learns to correct the scores that are fitted without it.
calibrate() {
    sed "s/^reranked = .*/reranked = $3/" "$work/$1.toml" >"$work/unfitted.toml"
    ontobeam train calibrate "$work/calibration" "$craft#dev" "${default[@]}" \
        --profile "$work/unfitted.toml" --output "$work/$2.toml"
}
calibrate taught prior 0
sed "s/^reranked = .*/reranked = 4/" "$work/prior.toml" >"$work/asking.toml"
train reranker reranker "$work/questions" "$craft#train" "${default[@]}" --in-context \
    --silver "$work/silver/questions.pubtator" --profile "$work/asking.toml"
pack reranker "$work/reranker"
calibrate prior calibrated 4

ontobeam train context "$craft#train+dev" "${both_go[@]}" --profile "$work/names.toml" \
    --output "$work/final.toml"
cp "$work/final.context.json" "$here/../models/weights/context.json"
echo "Copy min_score and [calibration] into models/profiles/compact.toml:"
cat "$work/calibrated.toml"
