"""Quicker linear layers for inference on a CPU."""

import platform

import torch

_FEWEST_ROWS = 16  # With fewer, the time goes on reading the weights, and converting gains nothing.


class _OneDnnLinear(torch.nn.Linear):
    def forward(self, input: torch.Tensor) -> torch.Tensor:
        suits = (
            input.is_cpu and input.dtype is torch.float32 and input.numel() >= _FEWEST_ROWS * self.in_features
        )
        if not suits or torch.is_grad_enabled():
            return super().forward(input)
        return super().forward(input.to_mkldnn()).to_dense()


def use_onednn(network: torch.nn.Module) -> None:
    """Send an x86 processor's float32 linear layers to oneDNN. Results agree to rounding, and no weight is copied.

    PyTorch's default, MKL, leaves an AMD processor's widest instructions unused.
    """
    if platform.machine().lower() in {"x86_64", "amd64"} and torch.backends.mkldnn.is_available():
        for layer in network.modules():
            if type(layer) is torch.nn.Linear:
                layer.__class__ = _OneDnnLinear
