"""Quicker matrix products for a network on an x86 CPU."""

import platform

import torch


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
