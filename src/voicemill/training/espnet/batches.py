"""The batches of ESPnet's sampler and dataset, in an order that the step's number decides."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np

from voicemill.training import peers
from voicemill.training.trainer import Batch

MOST_VALID_BATCHES = 8  # the held-out loss is only shown, so a sample will do


class ClipBatches:
    def __init__(self, factory: Any, batch_size: int, seed: int) -> None:
        self._factory, self._seed = factory, seed
        # The sampler sorts by length, but spreads a remainder so that a batch can be twice as large.
        keys = [key for batch in factory.sampler for key in batch]
        self._keys = [own.tolist() for own in np.array_split(keys, -(-len(keys) // batch_size))]
        self._reader = ThreadPoolExecutor(1)
        self._ahead: dict[int, Future[tuple[Batch, int]]] = {}

    def __len__(self) -> int:
        return len(self._keys)

    def __iter__(self) -> Iterator[Batch]:
        return map(self._read, self._keys[:: -(-len(self) // MOST_VALID_BATCHES)])

    def at(self, step: int) -> tuple[Batch, int]:
        """The next step's clips are read while this one runs."""
        batch = self._ahead.get(step) or self._reader.submit(self._share, step)
        self._ahead = {step + 1: self._reader.submit(self._share, step + 1)}
        return batch.result()

    def _share(self, step: int) -> tuple[Batch, int]:
        passes, place = divmod(step, len(self))
        keys = self._keys[np.random.default_rng([self._seed, passes]).permutation(len(self))[place]]
        # With fewer clips than processes, some take the same one.
        return self._read(keys[peers.rank() % len(keys) :: peers.count()]), len(keys)

    def _read(self, keys: Sequence[str]) -> Batch:
        return dict(self._factory.collate_fn([self._factory.dataset[key] for key in keys])[1])
