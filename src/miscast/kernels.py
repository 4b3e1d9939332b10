"""Quicker ways for a network to compute the same values."""

import platform

import torch
from transformers.activations import NewGELUActivation


class _Linear(torch.nn.Linear):
    def forward(self, input: torch.Tensor) -> torch.Tensor:
        if torch.is_grad_enabled():  # The kernel has no derivative.
            return super().forward(input)
        output: torch.Tensor = torch.ops.mkldnn._linear_pointwise(
            input, self.weight, self.bias, "none", [], ""
        )
        return output


def use_onednn(network: torch.nn.Module) -> None:
    """Send float32 linear layers to oneDNN, as `torch.compile` would, with no compiler and no copy of the weights.

    PyTorch's default, MKL, leaves an AMD processor's widest instructions unused. Results agree to rounding.
    """
    if platform.machine().lower() in {"x86_64", "amd64"} and hasattr(torch.ops.mkldnn, "_linear_pointwise"):
        for layer in network.modules():
            if type(layer) is torch.nn.Linear and layer.weight.is_cpu and layer.weight.dtype is torch.float32:
                layer.__class__ = _Linear


def fuse_gelu(network: torch.nn.Module) -> None:
    """GPT-2 and its kin spell out their activation in eight operations, for which PyTorch has one."""
    for name, layer in list(network.named_modules()):
        if type(layer) is NewGELUActivation:
            network.set_submodule(name, torch.nn.GELU(approximate="tanh"))
