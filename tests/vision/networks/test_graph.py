"""A small made-up transformer, as an ONNX graph and in plain NumPy."""

import numpy as np
import pytest
from scipy.special import erf, softmax

from recognition.vision.classify.vectors import unit
from recognition.vision.networks import graph, session
from recognition.vision.networks.session import CPU, Form, Session, open_session
from recognition.vision.networks.transformer import EPSILON, HEAD_WIDTH, Affine, Block, Transformer

WIDTH = 2 * HEAD_WIDTH
GELUS = {
    "exact": lambda x: x * (1 + erf(x / 2**0.5)) / 2,
    "tanh": lambda x: x * (1 + np.tanh((2 / np.pi) ** 0.5 * (x + 0.044715 * x**3))) / 2,
}


def made_up(gelu="exact"):
    rng = np.random.default_rng(0)

    def layer(outputs, inputs):
        weight, bias = rng.normal(0, inputs**-0.5, (outputs, inputs)), rng.normal(0, 0.3, outputs)
        return Affine(weight.astype(np.float32), bias.astype(np.float32))

    shapes = [(3 * WIDTH, WIDTH), (WIDTH, WIDTH), (2 * WIDTH, WIDTH), (WIDTH, 2 * WIDTH)]
    return Transformer([Block(*(layer(*shape) for shape in shapes)) for _ in range(3)], gelu, outputs=(2, 1))


def tokens_of(count=20):
    return np.random.default_rng(count).normal(0.5, 1, (count, WIDTH)).astype(np.float32)


def normalized(tokens):
    return (tokens - tokens.mean(axis=1, keepdims=True)) / np.sqrt(
        tokens.var(axis=1, keepdims=True) + EPSILON
    )


def plain(transformer, tokens):
    after = []
    for block in transformer.blocks:
        parts = block.attend(normalized(tokens)).reshape(len(tokens), 3, -1, HEAD_WIDTH)
        query, key, value = parts.transpose(1, 2, 0, 3)
        heard = softmax(query @ key.mT / HEAD_WIDTH**0.5, axis=-1) @ value
        tokens = tokens + block.merge(np.hstack(heard))
        tokens = tokens + block.narrow(GELUS[transformer.gelu](block.widen(normalized(tokens))))
        after.append(normalized(tokens))
    return np.array([after[depth] for depth in transformer.outputs])


@pytest.mark.parametrize("gelu", GELUS)
def test_the_float_graph_is_the_plain_transformer_for_any_number_of_tokens(gelu):
    run = Session(graph.serialized(made_up(gelu), eight_bit=False), CPU)
    for tokens in map(tokens_of, (1, 7, 20)):
        np.testing.assert_allclose(run(tokens), plain(made_up(gelu), tokens), atol=5e-5)


def test_eight_bits_keep_the_small_channels_beside_a_huge_one():
    tokens = tokens_of()
    tokens[:, 0] += 30
    found = np.array(Session(graph.serialized(made_up(), eight_bit=True), CPU)(tokens))
    assert np.vecdot(unit(found[..., 1:]), unit(plain(made_up(), tokens)[..., 1:])).min() > 0.999


def test_a_gain_and_a_scale_fold_into_a_layer():
    layer, (weight, bias, factors), tokens = made_up().blocks[0].merge, tokens_of(3), tokens_of()
    gain = Affine(weight, bias)
    np.testing.assert_allclose(
        layer.after(gain).scaled(factors)(tokens), layer(gain(tokens)) * factors, atol=1e-4
    )


def test_a_form_that_changes_the_answers_is_not_offered(monkeypatch):
    def offered():
        return len(list(session._accurate_forms([Form(CPU, False), Form(CPU, True)], made_up(), tokens_of())))

    assert offered() == 2
    monkeypatch.setattr(graph, "WEIGHT_LIMIT", 1)
    assert offered() == 1


def test_a_graph_is_made_once_and_again_when_its_file_is_damaged(tmp_path):
    made = []

    def answer():
        return open_session("digest", tmp_path, lambda: made.append(1) or made_up(), tokens_of)(tokens_of())

    np.testing.assert_array_equal(answer(), answer())
    assert len(made) == 1
    (stored,) = tmp_path.rglob("*.onnx")
    stored.write_bytes(stored.read_bytes()[:1000])
    np.testing.assert_allclose(answer(), plain(made_up(), tokens_of()), atol=0.2)
    assert len(made) == 2
