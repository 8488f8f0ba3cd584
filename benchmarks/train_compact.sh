#!/usr/bin/env bash
# Trains the compact profile into models/weights, and prints its calibration.
# Usage: benchmarks/train_compact.sh DATA WORK. Run it again to go on after an interruption.
set -euo pipefail
data=$1 work=$2 here=$(dirname "$0")
vocab=(
    --vocab "disease=$data/vocab/mesh-2024-diseases.tsv.gz"
    --vocab "chemical=$data/vocab/mesh-2024-chemicals.tsv.gz"
    --vocab "gene=$data/vocab/Homo_sapiens.gene_info.gz"
)

train() {
    local model=$1
    shift
    [ -f "$work/$model/recipe.json" ] ||
        ontobeam train "$model" "$work/train" --output "$work/$model" "$@"
    python "$here/pack_weights.py" "$model" "$work/$model"
}

python "$here/prepare_corpora.py" "$data" "$work"
train tagger
train encoder "${vocab[@]}" --vocab starter
train reranker "${vocab[@]}" --base "$work/encoder"
rm -f "$work/calibrated.toml"
ontobeam train calibrate "$work/dev" "${vocab[@]}" --output "$work/calibrated.toml"
echo "Copy min_score and [calibration] into models/profiles/compact.toml:"
cat "$work/calibrated.toml"
