"""Rebuilds a BERT-style PyTorch model as an OpenVINO graph whose large products are in int8.

Each token's activations get their own scale, so nothing is calibrated and no sequence affects
another. An id of -1 is padding, which an encoder's graph can't take.

A product can be written as a matrix multiplication or as a 1 × 1 convolution, with the same result.
Which is quicker depends on the processor, so an export holds both.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ontobeam.models.runtime import openvino, ops

Node = Any

_FAMILIES = ("bert", "roberta", "xlm-roberta", "camembert", "electra", "distilbert")
_POOLINGS = ("mean", "cls", "max")
_GELUS = {"gelu": "erf", "gelu_new": "tanh", "gelu_pytorch_tanh": "tanh"}
PADDED_TO = 8  # Each new shape of batch costs time and memory, so lengths are rounded up.
_TOP = 255  # The highest level of an activation.
_ZERO = 128
# GELU never falls below -0.17, so 16 levels cover its negative side if the peak is at least 2.6.
_GELU_ZERO = 16
_GELU_LEAST_PEAK = 2.6


class UnsupportedModel(Exception):
    """The model has a part that the graph lacks."""


class _Levels(NamedTuple):
    """Activations in 8 bits. A token's peak is at the top level."""

    values: Node
    peaks: Node
    zero: int  # The level that stands for 0.


def both_graphs(model: Any, role: str) -> Any:
    """With an output for each way of writing the products. A file keeps equal weights once."""
    bert = model[0].auto_model if role == "encoder" else model
    config = bert.config
    if config.model_type not in _FAMILIES or getattr(config, "is_decoder", False):
        raise UnsupportedModel(f"the architecture {config.model_type}")
    ids, types = (ops.parameter([-1, -1], np.int32) for _ in range(2))
    shape = ops.shape_of(ids)
    embedded = _embed(bert.base_model, ids, types)
    padding = ops.unsqueeze(ops.convert(ops.minimum(ids, np.int32(0)), "f32"), _ints(1, 2))
    mask = None if role == "encoder" else padding * _floats(1e4)
    distilled = config.model_type == "distilbert"
    layers = (bert.base_model.transformer if distilled else bert.base_model.encoder).layer
    head = {"encoder": _pool, "reranker": _classify}.get(role, _tag)

    def output(convolved: bool) -> Node:
        states = embedded
        for layer in layers:
            parts = _distilbert_parts(layer) if distilled else _parts(layer)
            # A classifier reads only the first token, so the top layer can skip the others.
            only_first = role == "reranker" and layer is layers[-1]
            states = _layer(states, shape, mask, parts, config, only_first, convolved)
        return head(ops.reshape(states, _by_sequence(shape, config.hidden_size), False), model)

    return openvino.Model([output(False), output(True)], [ids, types])


def choose_products(both: Any, convolved: bool) -> Any:
    return openvino.Model([both.get_results()[convolved]], both.get_parameters())


@cache
def prefers_convolutions() -> bool:
    """Without VNNI, OpenVINO multiplies matrices with a general routine, at half the speed."""
    rows = ops.parameter([64, 384], np.float32)
    weights = ops.convert(ops.constant(np.ones((384, 384), np.int8)), "f32") * _floats(0.5)
    product = ops.matmul(_rounded(rows), weights, False, True)
    compiled = openvino.Core().compile_model(
        openvino.Model([product], [rows]), "CPU", {"INFERENCE_PRECISION_HINT": "f32"}
    )
    nodes = compiled.get_runtime_model().get_ops()
    return any(
        node.get_rt_info()["primitiveType"].astype(str).startswith("jit_gemm") for node in nodes
    )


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
    places = _array(tables.position_embeddings.weight)[first:]
    positions = ops.constant(np.pad(places, ((0, PADDED_TO), (0, 0))))
    summed = ops.gather(ops.constant(_array(tables.word_embeddings.weight)), ids, 0)
    if hasattr(tables, "token_type_embeddings"):
        summed += ops.gather(ops.constant(_array(tables.token_type_embeddings.weight)), types, 0)
    summed += ops.slice(positions, _ints(0), length, _ints(1), _ints(0))
    rows = ops.reshape(summed, _ints(-1, tables.word_embeddings.embedding_dim), False)
    states = _normalize(rows, tables.LayerNorm)
    projection = getattr(base, "embeddings_project", None)
    return _linear(states, projection) if projection else states


def _layer(
    states: Node,
    shape: Node,
    mask: Node | None,
    parts: tuple,
    config: Any,
    only_first: bool,
    convolved: bool,
) -> Node:
    ask, *offer, mix, first_norm, widen, narrow, second_norm = parts
    activation = getattr(config, "hidden_act", None) or config.activation
    if activation not in _GELUS:
        raise UnsupportedModel(f"the activation {activation}")
    heads, width = config.num_attention_heads, config.hidden_size
    by_head, swap = _by_sequence(shape, heads, width // heads), _ints(0, 2, 1, 3)

    def projected(levels: _Levels, linear: Any) -> Node:
        rows = _as_rows(_int8_linear(levels, linear))
        return ops.transpose(ops.reshape(rows, by_head, False), swap)

    levels = _quantize(states, convolved)
    key, value = (projected(levels, each) for each in offer)
    if only_first:
        states = ops.gather(ops.reshape(states, _by_sequence(shape, width), False), 0, 1)
        levels = _quantize(states, convolved)
    query = projected(levels, ask)
    scores = ops.matmul(query, key, False, True) * _floats((width // heads) ** -0.5)
    scores = scores if mask is None else scores + mask
    attended = ops.matmul(ops.softmax(scores, 3), value, False, False)
    attended = ops.reshape(ops.transpose(attended, swap), _ints(-1, width), False)
    mixed = _as_rows(_int8_linear(_quantize(attended, convolved), mix))
    states = _normalize(mixed + states, first_norm)
    wide = ops.gelu(_int8_linear(_quantize(states, convolved), widen), _GELUS[activation])
    peaks = _peaks(wide, _GELU_LEAST_PEAK)
    levels = _Levels(_rounded(_shifted(wide, peaks, _GELU_ZERO)), peaks, _GELU_ZERO)
    return _normalize(_as_rows(_int8_linear(levels, narrow)) + states, second_norm)


def _quantize(rows: Node, convolved: bool) -> _Levels:
    peaks = _peaks(ops.abs(rows), 1e-6)
    shifted = _shifted(rows, peaks, _ZERO)
    if convolved:
        shifted, peaks = _as_image(shifted), ops.reshape(peaks, _ints(1, 1, 1, -1), False)
    return _Levels(_rounded(shifted), peaks, _ZERO)


def _peaks(values: Node, least: float) -> Node:
    return ops.maximum(ops.reduce_max(values, _ints(1), True), _floats(least))


def _shifted(values: Node, peaks: Node, zero: int) -> Node:
    return values * (_floats(_TOP - zero) / peaks) + _floats(zero)


def _rounded(values: Node) -> Node:
    bounds = _floats(0), _floats(_TOP)
    return ops.fake_quantize(values, *bounds, *bounds, _TOP + 1)


def _int8_linear(levels: _Levels, linear: Any) -> Node:
    """Rows for rows, and an image for an image."""
    steps, scales = quantize_weights(_array(linear.weight))
    scales /= _TOP - levels.zero
    # Taking the zero level out after the product is quicker than OpenVINO's own zero points.
    offsets, bias = -levels.zero * steps.sum(1)[None] * scales.T, _array(linear.bias)[None]
    if convolved := _is_image(levels.values):
        steps, scales, offsets, bias = (a[:, :, None, None] for a in (steps, scales, offsets, bias))
    weights = ops.convert(ops.constant(steps), "f32") * _floats(scales)
    if convolved:
        product = ops.convolution(levels.values, weights, [1, 1], [0, 0], [0, 0], [1, 1])
    else:
        product = ops.matmul(levels.values, weights, False, True)
    return (product + _floats(offsets)) * levels.peaks + _floats(bias)


def _as_image(rows: Node) -> Node:
    """What a convolution takes: one line of pixels, a token each, whose channels are its row."""
    width = rows.get_output_partial_shape(0)[1].get_length()
    return ops.transpose(ops.reshape(rows, _ints(1, 1, -1, width), False), _ints(0, 3, 1, 2))


def _as_rows(values: Node) -> Node:
    if not _is_image(values):
        return values
    width = values.get_output_partial_shape(0)[1].get_length()
    return ops.reshape(ops.transpose(values, _ints(0, 2, 3, 1)), _ints(-1, width), False)


def _is_image(values: Node) -> bool:
    return len(values.get_output_partial_shape(0)) == 4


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
