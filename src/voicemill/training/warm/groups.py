"""The files of frames that the warm recipe trains on."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from voicemill.audio.levels import Samples
from voicemill.files import Manifest
from voicemill.training.warm.inputs import INPUTS
from voicemill.training.warm.sound import COLUMNS

# The columns of a frame, after its inputs. A pause that the text does not have has no weight.
SOUND = slice(INPUTS, INPUTS + COLUMNS)
WEIGHT = SOUND.stop


class Group(Manifest):
    """Some clips of one speaker, joined in one file, with the held-out ones last."""

    file: Path
    speaker: int  # -1 is the base
    frames: int
    train_frames: int
    # From each clip's first sound to its last: the speaker's frames, and the base's for the same words.
    spoken_frames: int = 1
    base_frames: int = 1

    def read(self, start: int, stop: int) -> Samples:
        """The file has no header, and is not kept open: a large corpus has thousands."""
        width, stop = WEIGHT + 1, min(stop, self.frames)
        return np.fromfile(self.file, "<f2", (stop - start) * width, offset=2 * start * width).reshape(
            -1, width
        )


def by_speaker(stored: Iterable[Mapping[str, Any]]) -> dict[int, list[Group]]:
    groups = defaultdict(list)
    for group in stored:
        groups[group["speaker"]].append(Group(**group))
    return groups


def sound_of(groups: Sequence[Group], most_frames: int = 30_000) -> torch.Tensor:
    """An even sample of the sound that these groups are trained on: (frames, COLUMNS)."""
    stride = 1 + sum(group.train_frames for group in groups) // most_frames
    parts = [group.read(0, group.train_frames)[::stride, SOUND].astype(np.float32) for group in groups]
    return torch.tensor(np.concatenate(parts))
