"""Batches of frames."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np
import torch

from voicemill.training import peers
from voicemill.training.trainer import Batch
from voicemill.training.warm.groups import WEIGHT, Group

CROP_FRAMES = 96
BASE_SHARE = 0.4  # more makes the voices clearer, and less like their speakers
MOST_VALID_FRAMES = 60_000  # more would only slow training


def _batch(groups: Sequence[Group], pieces: Sequence[np.ndarray]) -> Batch:
    """Short pieces are padded with frames of no weight."""
    frames = np.zeros((len(pieces), max(map(len, pieces)), WEIGHT + 1), np.float16)
    for row, piece in zip(frames, pieces, strict=True):
        row[: len(piece)] = piece
    rows = torch.tensor([group.speaker + 1 for group in groups])
    return {"frames": torch.from_numpy(frames).float(), "rows": rows}


def _boosts(groups: Sequence[Group], frames: np.ndarray, new: Collection[int]) -> np.ndarray:
    """Factors that give the speakers who are new to a continued run at least half of these frames."""
    is_new = np.array([group.speaker in new for group in groups])
    return np.where(is_new, max(1, frames[~is_new].sum() / max(1, frames[is_new].sum())), 1)


class Crops:
    """Random crops."""

    def __init__(self, groups: Sequence[Group], new: Collection[int], batch_size: int, seed: int) -> None:
        self._groups, self._batch_size, self._seed = groups, batch_size, seed
        frames = np.array([group.train_frames * (group.speaker >= 0) for group in groups], float)
        frames *= _boosts(groups, frames, new)
        self._odds = (1 - BASE_SHARE) * frames / frames.sum()
        self._odds[[group.speaker < 0 for group in groups]] = BASE_SHARE

    def at(self, step: int) -> tuple[Batch, int]:
        """Only the speakers' crops count as utterances."""
        random = np.random.default_rng([self._seed, step])
        groups = [self._groups[n] for n in random.choice(len(self._odds), self._batch_size, p=self._odds)]
        crops = [(own, random.integers(max(1, own.train_frames - CROP_FRAMES + 1))) for own in groups]
        share = slice(peers.rank(), None, peers.count())
        pieces = [own.read(start, min(start + CROP_FRAMES, own.train_frames)) for own, start in crops[share]]
        return _batch(groups[share], pieces), sum(group.speaker >= 0 for group in groups)


class HeldOut:
    def __init__(self, groups: Sequence[Group], new: Collection[int]) -> None:
        self._groups = [group for group in groups if group.frames > group.train_frames]
        most = MOST_VALID_FRAMES // len(self._groups) + CROP_FRAMES
        self._frames = np.array([min(most, group.frames - group.train_frames) for group in self._groups])
        self._boosts = _boosts(self._groups, self._frames, new)

    def __iter__(self) -> Iterator[Batch]:
        for group, frames, boost in zip(self._groups, self._frames, self._boosts, strict=True):
            batch = _batch([group], [group.read(group.train_frames, group.train_frames + frames)])
            batch["frames"][..., WEIGHT] *= boost
            yield batch
