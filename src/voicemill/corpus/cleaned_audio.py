"""Reading stretches of cleaned recordings."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import soundfile as sf
import soxr

from voicemill.audio.levels import Samples
from voicemill.corpus.records import CleanedBatch, Clip


class CleanedAudio:
    """The recordings in some batches' audio files. Each has its manifest beside it."""

    def __init__(self, audio_files: Sequence[Path]) -> None:
        self.files = {path.parent.name: path for path in audio_files}
        self.batches = {key: CleanedBatch.load(path.with_suffix(".json")) for key, path in self.files.items()}
        self._recordings = {r.name: r for batch in self.batches.values() for r in batch.recordings}
        self._open: sf.SoundFile | None = None

    def rate(self, batch: str) -> int:
        return int(self._file(batch).samplerate)

    @cached_property
    def lengths(self) -> dict[str, float]:
        """The seconds of each recording."""
        return {
            r.name: r.length / self.rate(key) for key, own in self.batches.items() for r in own.recordings
        }

    def batch_of(self, name: str) -> str:
        return next(key for key, own in self.batches.items() if any(r.name == name for r in own.recordings))

    def stretch(self, batch: str, name: str, start: float, end: float, rate: int | None = None) -> Samples:
        """Samples at the target loudness, so peaks can pass 1. By default at the corpus's own rate."""
        file, recording = self._file(batch), self._recordings[name]
        first = round(start * file.samplerate)
        last = min(round(end * file.samplerate), recording.length)
        file.seek(recording.offset + first)
        samples: Samples = file.read(last - first, "float32") * np.float32(recording.gain)
        return soxr.resample(samples, file.samplerate, rate) if rate else samples

    def read(self, clip: Clip, rate: int | None = None) -> Samples:
        return self.stretch(clip.batch, clip.recording, clip.start, clip.end, rate)

    def _file(self, batch: str) -> sf.SoundFile:
        # Only one stays open: a speaker can have more recordings than a process may have files.
        if self._open is None or self._open.name != str(self.files[batch]):
            self._open = sf.SoundFile(str(self.files[batch]))
        return self._open
