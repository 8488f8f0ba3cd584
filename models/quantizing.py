"""Rebuilds a BERT-style PyTorch model as an OpenVINO graph whose large products are in int8.

The graph takes sequences of one length, so it has no padding and no mask. Each token's
activations get their own scale, so nothing is calibrated and no sequence affects another.
"""

from typing import Any, NamedTuple

import numpy as np

from ontobeam.models.runtime import openvino, ops

Node = Any

_FAMILIES = ("bert", "roberta", "xlm-roberta", "camembert", "electra", "distilbert")
_POOLINGS = ("mean", "cls", "max")
_GELUS = {"gelu": "erf", "gelu_new": "tanh", "gelu_pytorch_tanh": "tanh"}
_TOP = 255  # The highest level of an activation.
# GELU never falls below -0.17, so 16 levels cover its negative side if the peak is at least 2.6.
_GELU_ZERO = 16
_GELU_LEAST_PEAK = 2.6


class UnsupportedModel(Exception):
    """The model has a part that the graph lacks."""


class _Levels(NamedTuple):
    """Activations in 8 bits. A row's peak is at the top level."""

    rows: Node
    peaks: Node
    zero: int  # The level that stands for 0.


def int8_graph(model: Any, role: str) -> Any:
    """From token ids and token types to what `role` needs: logits, or a sequence's vector."""
    bert = model[0].auto_model if role == "encoder" else model
    config = bert.config
    if config.model_type not in _FAMILIES or getattr(config, "is_decoder", False):
        raise UnsupportedModel(f"the architecture {config.model_type}")
    ids, types = (ops.parameter([-1, -1], np.int32) for _ in range(2))
    shape = ops.shape_of(ids)
    states = _embed(bert.base_model, ids, types)
    distilled = config.model_type == "distilbert"
    *lower, top = (bert.base_model.transformer if distilled else bert.base_model.encoder).layer
    parts = _distilbert_parts if distilled else _parts
    for layer in lower:
        states = _layer(states, shape, parts(layer), config)
    # A classifier reads only the first token, so the top layer need not work out the others.
    states = _layer(states, shape, parts(top), config, only_first=role == "reranker")
    states = ops.reshape(states, _by_sequence(shape, config.hidden_size), False)
    head = {"tagger": _tag, "encoder": _pool, "reranker": _classify}[role]
    return openvino.Model([head(states, model)], [ids, types])


def quantize_weights(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row as int8, and its scale.

    Without VNNI, a processor adds each two neighbouring products in 16 bits. Scaling so that two
    neighbouring weights sum to at most 128 keeps that from saturating: 255 × 128 < 2¹⁵.
    """
    pairs = np.add.reduceat(weights, range(0, weights.shape[1], 2), axis=1)
    peaks = np.maximum(np.abs(weights).max(1), np.abs(pairs).max(1))
    scales = np.maximum(peaks, 1e-12)[:, None] / np.float32(127)
    return np.rint(weights / scales).astype(np.int8), scales


def _parts(layer: Any) -> tuple:
    attention, mixed = layer.attention.self, layer.attention.output
    first = (attention.query, attention.key, attention.value, mixed.dense, mixed.LayerNorm)
    return (*first, layer.intermediate.dense, layer.output.dense, layer.output.LayerNorm)


def _distilbert_parts(layer: Any) -> tuple:
    attention = layer.attention
    first = (attention.q_lin, attention.k_lin, attention.v_lin, attention.out_lin)
    return (*first, layer.sa_layer_norm, layer.ffn.lin1, layer.ffn.lin2, layer.output_layer_norm)


def _embed(base: Any, ids: Node, types: Node) -> Node:
    """A row a token."""
    tables = base.embeddings
    first = getattr(tables, "padding_idx", -1) + 1  # RoBERTa's positions start after that id.
    length = ops.gather(ops.shape_of(ids), _ints(1), 0)
    positions = ops.constant(_array(tables.position_embeddings.weight)[first:])
    summed = ops.gather(ops.constant(_array(tables.word_embeddings.weight)), ids, 0)
    if hasattr(tables, "token_type_embeddings"):
        summed += ops.gather(ops.constant(_array(tables.token_type_embeddings.weight)), types, 0)
    summed += ops.slice(positions, _ints(0), length, _ints(1), _ints(0))
    rows = ops.reshape(summed, _ints(-1, tables.word_embeddings.embedding_dim), False)
    states = _normalize(rows, tables.LayerNorm)
    projection = getattr(base, "embeddings_project", None)
    return _linear(states, projection) if projection else states


def _layer(states: Node, shape: Node, parts: tuple, config: Any, only_first: bool = False) -> Node:
    ask, *offer, mix, first_norm, widen, narrow, second_norm = parts
    activation = getattr(config, "hidden_act", None) or config.activation
    if activation not in _GELUS:
        raise UnsupportedModel(f"the activation {activation}")
    heads, width = config.num_attention_heads, config.hidden_size
    by_head, swap = _by_sequence(shape, heads, width // heads), _ints(0, 2, 1, 3)

    def projected(levels: _Levels, linear: Any) -> Node:
        return ops.transpose(ops.reshape(_int8_linear(levels, linear), by_head, False), swap)

    levels = _quantize(states)
    key, value = (projected(levels, each) for each in offer)
    if only_first:
        states = ops.gather(ops.reshape(states, _by_sequence(shape, width), False), 0, 1)
        levels = _quantize(states)
    query = projected(levels, ask)
    scores = ops.matmul(query, key, False, True) * _floats((width // heads) ** -0.5)
    attended = ops.matmul(ops.softmax(scores, 3), value, False, False)
    attended = ops.reshape(ops.transpose(attended, swap), _ints(-1, width), False)
    states = _normalize(_int8_linear(_quantize(attended), mix) + states, first_norm)
    wide = ops.gelu(_int8_linear(_quantize(states), widen), _GELUS[activation])
    levels = _levels(wide, _peaks(wide, _GELU_LEAST_PEAK), _GELU_ZERO)
    return _normalize(_int8_linear(levels, narrow) + states, second_norm)


def _quantize(rows: Node) -> _Levels:
    return _levels(rows, _peaks(ops.abs(rows), 1e-6), 128)


def _peaks(rows: Node, least: float) -> Node:
    return ops.maximum(ops.reduce_max(rows, _ints(-1), True), _floats(least))


def _levels(rows: Node, peaks: Node, zero: int) -> _Levels:
    shifted = rows * (_floats(_TOP - zero) / peaks) + _floats(zero)
    bounds = _floats(0), _floats(_TOP)
    return _Levels(ops.fake_quantize(shifted, *bounds, *bounds, _TOP + 1), peaks, zero)


def _int8_linear(levels: _Levels, linear: Any) -> Node:
    steps, scales = quantize_weights(_array(linear.weight))
    scales /= _TOP - levels.zero
    weights = ops.convert(ops.constant(steps), "f32") * _floats(scales)
    # Taking the zero level out after the product is quicker than OpenVINO's own zero points.
    offsets = _floats(-levels.zero * steps.sum(1)[None] * scales.T)
    product = ops.matmul(levels.rows, weights, False, True) + offsets
    return product * levels.peaks + _floats(_array(linear.bias))


def _linear(rows: Node, linear: Any) -> Node:
    product = ops.matmul(rows, _array(linear.weight), False, True)
    return product if linear.bias is None else product + _floats(_array(linear.bias))


def _normalize(rows: Node, norm: Any) -> Node:
    standard = ops.mvn(rows, _ints(-1), True, norm.eps, "inside_sqrt")
    return standard * _floats(_array(norm.weight)) + _floats(_array(norm.bias))


def _tag(states: Node, model: Any) -> Node:
    return _linear(states, model.classifier)


def _classify(states: Node, model: Any) -> Node:
    first, family = ops.gather(states, 0, 1), model.config.model_type
    if family == "bert":
        return _linear(ops.tanh(_linear(first, model.bert.pooler.dense)), model.classifier)
    if family == "distilbert":
        return _linear(ops.relu(_linear(first, model.pre_classifier)), model.classifier)
    hidden = _linear(first, model.classifier.dense)
    hidden = ops.gelu(hidden, "erf") if family == "electra" else ops.tanh(hidden)
    return _linear(hidden, model.classifier.out_proj)


def _pool(states: Node, model: Any) -> Node:
    """The sentence-transformers modules that follow the transformer."""
    _, pooling, *rest = model
    mode = getattr(pooling, "pooling_mode", type(pooling).__name__)
    if mode not in _POOLINGS:
        raise UnsupportedModel(f"the pooling {mode}")
    reduce = ops.reduce_mean if mode == "mean" else ops.reduce_max
    vectors = ops.gather(states, 0, 1) if mode == "cls" else reduce(states, _ints(1), False)
    for module in rest:
        kind = type(module).__name__
        activation = type(getattr(module, "activation_function", None)).__name__
        plain = not getattr(module, "use_residual", False)
        if kind == "Normalize":
            vectors = ops.normalize_l2(vectors, _ints(1), 1e-24, "max")
        elif kind == "Dense" and plain and activation in ("Tanh", "Identity"):
            vectors = _linear(vectors, module.linear)
            vectors = ops.tanh(vectors) if activation == "Tanh" else vectors
        else:
            raise UnsupportedModel(f"the module {kind}")
    return vectors


def _array(weights: Any) -> np.ndarray:
    return weights.detach().numpy()


def _floats(values: float | np.ndarray) -> Node:
    return ops.constant(np.asarray(values, np.float32))


def _ints(*values: int) -> np.ndarray:
    return np.array(values, np.int64)


def _by_sequence(shape: Node, *sizes: int) -> Node:
    """The shape that has a sequence's tokens, however many, on its second axis."""
    return ops.concat([ops.gather(shape, _ints(0), 0), ops.constant(_ints(-1, *sizes))], 0)
