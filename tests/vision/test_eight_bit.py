import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="the learned extra is not installed")
if not torch.cpu.get_capabilities().get("avx2"):
    pytest.skip("only x86 processors run the network in eight bits", allow_module_level=True)

from recognition.vision.eight_bit import EightBitLinear  # noqa: E402


def both_ways(linear, tokens):
    with torch.inference_mode():
        return linear(tokens).numpy(), EightBitLinear(linear)(tokens).numpy()


def test_each_token_is_close_to_the_plain_product_whatever_the_others_scales():
    torch.manual_seed(0)
    tokens = (torch.randn(1, 7, 96) + 1) * torch.logspace(-2, 4, 7)[:, None]
    plain, rounded = both_ways(torch.nn.Linear(96, 40), tokens)
    assert (np.linalg.norm(rounded - plain, axis=-1) < 0.03 * np.linalg.norm(plain, axis=-1)).all()


@pytest.mark.parametrize("token", [[0.0] * 64, [3.0] * 64, [0.0] + [1.0] * 63])
def test_flat_tokens_and_the_largest_products_are_exact(token):
    linear = torch.nn.Linear(64, 2)
    linear.weight.data = torch.tensor([[1.0] * 64, [-1.0] * 64])
    np.testing.assert_allclose(*both_ways(linear, torch.tensor([token])), rtol=1e-5)
