"""Training in PyTorch, with the gradients written out. Many networks are one batched product."""

import itertools
from collections.abc import Iterator

import torch
from torch import Tensor
from torch_work import Work, uniform

Layers = list[tuple[Tensor, Tensor]]
UPDATES = 20


def net_inputs(inputs: Tensor, weights: Tensor, bias: Tensor) -> Tensor:
    return (torch.baddbmm if inputs.dim() == 3 else torch.addmm)(bias, inputs, weights)


def layers_of(widths: list[int], limit: float, *networks: int) -> Layers:
    return [
        (uniform(-limit, limit, *networks, before, after), uniform(-1, 1, *networks, 1, after))
        for before, after in itertools.pairwise(widths)
    ]


def epoch(inputs: Tensor, targets: Tensor, layers: Layers) -> None:
    """Plain gradient descent, which is less work than adaptive steps."""
    outputs = [inputs]
    for weights, bias in layers:
        outputs.append(net_inputs(outputs[-1], weights, bias).sigmoid())
    errors = targets - outputs[-1]
    rate = 0.7 / inputs.shape[-2]
    for n, (weights, bias) in reversed(list(enumerate(layers))):
        gradients = errors * outputs[n + 1] * (1 - outputs[n + 1])
        if n > 0:
            errors = gradients @ weights.mT
        weights += rate * (outputs[n].mT @ gradients)
        bias += rate * gradients.sum(-2, keepdim=True)


def training(widths: list[int], rows: int, *networks: int) -> Iterator[Work]:
    data = uniform(-1, 1, *networks, rows, widths[0]), torch.rand(rows, widths[-1]).round()
    yield Work(epoch, [(*data, layers_of(widths, 1, *networks))] * UPDATES, UPDATES)


def batches(
    widths: list[int], rows: int, networks: int, dtype: torch.dtype = torch.float32
) -> Iterator[Work]:
    """ReLU networks under fused AdamW. The batch is already drawn."""
    layers = layers_of(widths, 0.1, networks)
    parameters = list(itertools.chain(*layers))
    optimizer = torch.optim.AdamW(parameters, 0.003, (0.9, 0.95), fused=True, capturable=True)

    def update(inputs: Tensor, targets: Tensor) -> None:
        rounded = [(weights.to(dtype), bias.to(dtype)) for weights, bias in layers]
        outputs = [inputs]
        for weights, bias in rounded[:-1]:
            outputs.append(net_inputs(outputs[-1], weights, bias).relu_())
        errors = (net_inputs(outputs[-1], *rounded[-1]) - targets) / rows
        for n, (weights, bias) in reversed(list(enumerate(layers))):
            weights.grad = (outputs[n].mT @ errors).float()
            bias.grad = errors.sum(-2, keepdim=True, dtype=torch.float32)
            if n > 0:
                errors = torch.ops.aten.threshold_backward(errors @ rounded[n][0].mT, outputs[n], 0)
        optimizer.step()

    data = [uniform(-1, 1, networks, rows, width).to(dtype) for width in (widths[0], widths[-1])]
    yield Work(update, [tuple(data)] * UPDATES, UPDATES, compiles=False)


def swept_networks(networks: float, rows: float, batch: float, **layers: float) -> Iterator[Work]:
    widths = [int(layers[name]) for name in sorted(layers)]
    if batch > 0:
        yield from batches(widths, int(batch), int(networks))
        return
    for work in training(widths, int(rows), int(networks)):
        work.compiles = False
        yield work
