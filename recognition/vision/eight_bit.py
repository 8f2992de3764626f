"""A network's linear layers in 8-bit arithmetic, which doubles their speed on an x86 processor."""

import numpy as np
import torch

from recognition.vision.kernel import kernel

# Without VNNI, two products of a byte and a weight are added in 16 bits, which larger weights overflow.
WEIGHT_LIMIT = 63
# oneDNN's last arguments: the output's scale, zero and type, and no activation.
PLAIN_FLOATS: tuple[object, ...] = (1.0, 0, torch.float32, "none", [], "")


def convert(module: torch.nn.Module) -> None:
    for name, layer in list(module.named_modules()):
        if isinstance(layer, torch.nn.Linear):
            module.set_submodule(name, EightBitLinear(layer))


class EightBitLinear(torch.nn.Module):
    """Each token is rounded on a scale of its own, since a few have values far beyond the others'."""

    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        weights = linear.weight.detach()
        steps = weights.abs().amax(dim=1).clamp(min=1e-12) / WEIGHT_LIMIT
        rounded = (weights / steps[:, None]).round()
        packed = torch.ops.onednn.qlinear_prepack(rounded.to(torch.int8), None)
        self._weights = packed, steps, torch.zeros(len(weights), dtype=torch.int64)
        self._sums = (rounded.sum(dim=1) * steps).numpy()
        self._bias = linear.bias.detach().numpy().copy()

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        levels, lows, steps = _rounded(tokens.reshape(-1, tokens.shape[-1]).numpy())
        products = torch.ops.onednn.qlinear_pointwise(
            torch.from_numpy(levels), 1.0, 0, *self._weights, None, *PLAIN_FLOATS
        )
        _restore(products.numpy(), lows, steps, self._sums, self._bias)
        return products.reshape(*tokens.shape[:-1], -1)


@kernel
def _rounded(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each row as its lowest value plus so many of its steps."""
    levels = np.empty(rows.shape, np.uint8)
    lows, steps = np.empty(len(rows), np.float32), np.empty(len(rows), np.float32)
    for n in range(len(rows)):
        low, high = rows[n, 0], rows[n, 0]
        for d in range(rows.shape[1]):
            low, high = min(low, rows[n, d]), max(high, rows[n, d])
        lows[n], steps[n] = low, max((high - low) / 255, 1e-20)
        scale = np.float32(1) / steps[n]
        for d in range(rows.shape[1]):
            levels[n, d] = np.int32((rows[n, d] - low) * scale + np.float32(0.5))
    return levels, lows, steps


@kernel
def _restore(
    products: np.ndarray, lows: np.ndarray, steps: np.ndarray, sums: np.ndarray, bias: np.ndarray
) -> None:
    for n in range(len(products)):
        low, step = lows[n], steps[n]
        for d in range(products.shape[1]):
            products[n, d] = products[n, d] * step + low * sums[d] + bias[d]
