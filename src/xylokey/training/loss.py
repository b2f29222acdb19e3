"""How wrong the network is on a batch."""

import torch
from torch import Tensor
from torch.nn import functional

from xylokey.segmentation.maps import CHANNELS, KINDS
from xylokey.training.network import Network
from xylokey.training.samples import Batch

WEIGHTS = {
    "vessel": 1.5,
    "vessel_core": 1.5,
    "ray": 1.3,
    "parenchyma": 1.0,
    "parenchyma_core": 0.4,
    "spindle": 2.0,
    "spindle_core": 0.8,
    "excluded": 0.6,
}
MINOR_WEIGHT = 0.25


def losses(network: Network, batch: Batch, device: torch.device) -> dict[str, Tensor]:
    """The weighted terms of the loss, by name."""

    def tensor(name: str) -> Tensor:
        return torch.from_numpy(getattr(batch, name)).to(device)

    fine, coarse, survey = network(tensor("images"), len(batch.known))
    known = tensor("known")
    per_map = torch.cat([_map_loss(fine, tensor("fine")), _map_loss(coarse, tensor("coarse"))], 1)
    per_channel = (per_map * known).sum(0) / len(known)
    terms = {
        name: WEIGHTS.get(name, MINOR_WEIGHT) * per_channel[index] for index, name in enumerate(CHANNELS)
    }
    kinds, directions, scales = survey.split([len(KINDS), 2, 1], 1)
    return terms | {
        "kind": _kind_loss(kinds, tensor("kinds"), len(known)),
        "direction": 0.5 * _known_error(directions, tensor("directions")),
        "scale": 0.6 * _known_error(scales[:, 0], tensor("log_scales")),
    }


def _map_loss(logits: Tensor, shares: Tensor) -> Tensor:
    """(images, channels). The Dice term makes a few small objects count as much as many large ones."""
    logits, shares = torch.where(shares.isnan(), -20, logits).contiguous(), shares.nan_to_num()
    chances, slack = logits.sigmoid(), shares[0, 0].numel() / 400
    overlap, total = (chances * shares).sum((2, 3)), (chances * chances + shares * shares).sum((2, 3))
    entropy = functional.binary_cross_entropy_with_logits(logits, shares, reduction="none").mean((2, 3))
    return 2 * entropy + 1 - (2 * overlap + slack) / (total + slack)


def _kind_loss(logits: Tensor, kinds: Tensor, outlined: int) -> Tensor:
    """Each block has its say, and so has their mean: one vessel makes a hardwood of all the fibres round it.

    The outlined images are all of two kinds, so they count for less.
    """
    tissue = 1.001 - kinds[:, [KINDS.index("other")]]
    pooled, truth = ((part * tissue).sum((2, 3)) / tissue.sum((2, 3)) for part in (logits, kinds))
    blocks = functional.cross_entropy(logits, kinds, reduction="none", label_smoothing=0.01).mean((1, 2))
    whole = functional.cross_entropy(pooled, truth, reduction="none", label_smoothing=0.01)
    weights = torch.where(torch.arange(len(logits), device=logits.device) < outlined, 0.25, 1)
    return ((0.4 * blocks + 0.4 * whole) * weights).sum() / weights.sum()


def _known_error(guess: Tensor, target: Tensor) -> Tensor:
    known = target.isfinite()
    errors = functional.smooth_l1_loss(guess, target.nan_to_num(), reduction="none", beta=0.2)
    return (errors * known).sum() / known.sum().clamp(min=1)
