"""Muon (Jordan et al. 2024) for the hidden convolutions, and AdamW for the rest."""

import torch
from torch import Tensor, nn

NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)


class Muon(torch.optim.Optimizer):
    """Steps along the orthogonalised momentum. PyTorch's own takes no convolutions."""

    def __init__(
        self, weights: list[nn.Parameter], lr: float, decay: float = 0.03, momentum: float = 0.9
    ) -> None:
        super().__init__(weights, {"lr": lr, "decay": decay, "momentum": momentum})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weight in group["params"]:
                velocity = self.state[weight].setdefault("velocity", torch.zeros_like(weight))
                velocity.lerp_(weight.grad, 1 - group["momentum"])
                update = _orthogonalised(weight.grad.lerp(velocity, group["momentum"]).flatten(1))
                weight.mul_(1 - group["lr"] * group["decay"]).sub_(update.view_as(weight), alpha=group["lr"])


def _orthogonalised(matrix: Tensor) -> Tensor:
    a, b, c = NEWTON_SCHULZ
    x: Tensor = matrix / (matrix.norm() + 1e-7)
    for _ in range(5):
        gram = x @ x.T
        x = a * x + (b * gram + c * gram @ gram) @ x
    return x


def optimisers(network: nn.Module, lr: float) -> list[torch.optim.Optimizer]:
    hidden = [
        layer.weight for layer in network.modules() if isinstance(layer, nn.Conv2d) and layer.bias is None
    ]
    others = [weight for weight in network.parameters() if not any(weight is other for other in hidden)]
    return [Muon(hidden, lr), torch.optim.AdamW(others, lr / 3, betas=(0.9, 0.98), weight_decay=0)]  # type: ignore[arg-type]
