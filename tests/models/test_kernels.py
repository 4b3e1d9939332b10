from copy import deepcopy

import pytest
import torch

from miscast.models.kernels import use_onednn


@pytest.fixture
def networks():
    stock = torch.nn.Sequential(torch.nn.Linear(8, 4), torch.nn.Linear(4, 3, bias=False))
    use_onednn(quick := deepcopy(stock))
    return stock, quick


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize("shape", [(8,), (8, 0), (8, 40), (8, 5, 7), (8, 5, 3, 2)])
def test_quicker_layers_give_the_same_values(networks, shape, dtype):
    inputs = torch.randn(shape, dtype=dtype).movedim(0, -1)
    stock, quick = (network.to(dtype) for network in networks)
    with torch.inference_mode():
        torch.testing.assert_close(quick(inputs), stock(inputs))


def test_quicker_layers_give_the_same_gradients(networks):
    inputs = torch.randn(40, 8, requires_grad=True)
    torch.testing.assert_close(*(torch.autograd.grad(net(inputs).sum(), inputs) for net in networks))
