"""8-bit matrix products on the CPU: twice the speed of 32-bit ones, in a quarter of the memory.

Transformers have a few huge activations, which plain dynamic quantisation lets crowd out the rest. So each
block of inputs is first rotated by a Hadamard matrix, which spreads them out, and each token has its own
scale. The weights are rotated alike, which leaves the product unchanged.
"""

from __future__ import annotations

import warnings
from typing import Any

import torch
from scipy.linalg import hadamard

BLOCK = 64
NARROWEST = 768
"""Below this width the rotation costs about as much as the integers save."""

_ROTATION = torch.tensor(hadamard(BLOCK) / BLOCK**0.5, dtype=torch.float32)


class Int8Linear(torch.nn.Module):
    # Some architectures look at a layer's weight to choose a type for its input.
    weight = None

    def __init__(self, linear: Any) -> None:
        super().__init__()
        weight = _rotate(linear.weight.float())
        scales = weight.abs().amax(1).clamp_min(1e-12).double() / 127
        zeros = torch.zeros(len(scales), dtype=torch.long)
        integers = torch.quantize_per_channel(weight, scales, zeros, 0, torch.qint8)
        self.packed = torch.ops.quantized.linear_prepack(integers, None)
        self.offset = None if linear.bias is None else linear.bias.float()

    def forward(self, inputs: Any) -> Any:
        rotated = _rotate(inputs)
        scales = torch.maximum(rotated.amax(-1, keepdim=True), -rotated.amin(-1, keepdim=True)).clamp_min_(
            1e-12
        )
        outputs = torch.ops.quantized.linear_dynamic(rotated.div_(scales), self.packed, True).mul_(scales)
        return outputs if self.offset is None else outputs.add_(self.offset)


def quantise(model: Any) -> Any:
    """Replace the model's wide linear layers, one at a time. Where torch cannot, they stay as they are."""
    places = [
        (parent, name)
        for parent in model.modules()
        for name, layer in parent.named_children()
        if type(layer) is torch.nn.Linear and _is_wide(layer)
    ]
    # The largest needs most scratch memory, so it goes first, while little else has been read.
    places.sort(key=lambda place: -getattr(*place).weight.numel())
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", message=".*quantize.*")
        for parent, name in places:
            try:
                setattr(parent, name, Int8Linear(getattr(parent, name)))
            except (AttributeError, RuntimeError):
                break
    return model


def _is_wide(layer: Any) -> bool:
    return layer.in_features % BLOCK == 0 and min(layer.in_features, layer.out_features) >= NARROWEST


def _rotate(values: Any) -> Any:
    return (values.reshape(-1, BLOCK) @ _ROTATION).reshape(values.shape)
