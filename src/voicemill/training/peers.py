"""What the processes of a distributed run share. ESPnet joins them; alone, each of these does nothing."""

from collections.abc import Sequence

import torch
import torch.distributed as dist


def rank() -> int:
    return dist.get_rank() if dist.is_initialized() else 0


def count() -> int:
    return dist.get_world_size() if dist.is_initialized() else 1


def anyone(is_so: bool) -> bool:
    flag = torch.tensor(int(is_so))
    if dist.is_initialized():
        dist.all_reduce(flag)
    return bool(flag)


def average(tensors: Sequence[torch.Tensor]) -> None:
    """In place."""
    if dist.is_initialized():
        joined = torch.cat([tensor.flatten() for tensor in tensors])
        dist.all_reduce(joined)
        for tensor, mean in zip(tensors, (joined / count()).split([t.numel() for t in tensors]), strict=True):
            tensor.copy_(mean.view(tensor.shape))
