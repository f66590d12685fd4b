"""Giving a new model the weights of an earlier one."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch


def read_weights(path: Path) -> dict[str, Any]:
    """Raises ValueError for a file that holds anything but tensors and plain values."""
    try:
        return dict(torch.load(path, map_location="cpu", weights_only=True))
    except Exception as error:  # torch passes on whatever the unpickler or the unzipper raises
        raise ValueError(f"{path.name} is not a file of PyTorch weights ({type(error).__name__})") from None


def inherit(
    model: torch.nn.Module, weights: Mapping[str, torch.Tensor], table: str, rows: Mapping[int, int]
) -> None:
    """`rows` has, for rows of the model's speaker table, the row in the old one. The rest stay new."""
    with torch.no_grad():
        for name, parameter in model.named_parameters():
            if name == table and name in weights:
                parameter[list(rows)] = weights[name][list(rows.values())].to(parameter)
            elif name in weights:
                parameter.copy_(weights[name])
