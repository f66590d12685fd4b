"""Text and a speaker in, a waveform out."""

import itertools
import os
import time
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from voicemill.audio.levels import Samples
from voicemill.errors import VoicemillError
from voicemill.speech.delivery import PAUSE, check_delivery, limited
from voicemill.speech.folder import STAGES, voice_config
from voicemill.speech.sentence import Scales, Sentence
from voicemill.speech.stages import Stages

if TYPE_CHECKING:
    from voicemill.speech.reader import Reader

LONGEST_PIECE = 768  # frames; it bounds the memory, and the work that is lost when a listener leaves
STALL_SECONDS = 0.5  # after waiting this long for text, a listener may have nothing left to play

type Text = str | Iterable[str]


class Voice:
    """A voice folder, loaded. `speakers` maps names to ids. Any number of threads may speak with it."""

    def __init__(self, stages: Stages, reader: "Reader", config: Mapping[str, Any]) -> None:
        own = config["voicemill"]
        self.sample_rate: int = config["audio"]["sample_rate"]
        self.speakers: dict[str, int] = config["speaker_id_map"]
        self._stages, self._reader, self._scales = stages, reader, Scales(**config["inference"])
        self._not_selected = own["not_selected"]
        self._gains = {number: 10 ** (own["gains"][name] / 20) for name, number in self.speakers.items()}

    @classmethod
    def load(
        cls,
        folder: str | os.PathLike[str],
        pronunciations: Mapping[str, str] | None = None,
        threads: int | None = None,
    ) -> Self:
        """`pronunciations` add to the voice's own, and win over them. `threads` work on each piece."""
        for written, said in (pronunciations or {}).items():
            if not (isinstance(written, str) and isinstance(said, str) and written.strip() and said.strip()):
                raise VoicemillError(f"The pronunciation {written!r}: {said!r} needs words on both sides.")
        with voice_config(Path(folder)) as config, ThreadPoolExecutor(1) as pool:
            stages = pool.submit(Stages, Path(folder, STAGES), threads)
            from voicemill.speech.reader import Reader  # meanwhile, as it takes about as long

            reader = Reader(config, pronunciations or {})
            return cls(stages.result(), reader, config)

    def say(
        self, text: Text, speaker: str | int, *, speed: float = 1, pause: float = PAUSE, seed: int | None = 0
    ) -> Samples:
        """Mono float32 samples at `sample_rate`. A speaker is a name or an id; a name comes first.

        `pause` is the seconds between sentences. The same seed gives the same take, and None a new one.
        """
        samples = bytearray()  # it grows in place; joining a list would hold a long speech twice
        for piece in self._start(text, speaker, speed, pause, seed, LONGEST_PIECE):
            samples += piece.astype(np.float32, copy=False).data
        return np.frombuffer(samples, np.float32)

    def stream(
        self, text: Text, speaker: str | int, *, speed: float = 1, pause: float = PAUSE, seed: int | None = 0
    ) -> Iterator[Samples]:
        """As `say`, in pieces, the first ones short. Each is made when it is asked for.

        Text that comes in pieces is read only as far as needed. All other faults raise at the call.
        """
        return self._start(text, speaker, speed, pause, seed, self._stages.layout.first_piece)

    def _start(
        self, text: Text, speaker: str | int, speed: float, pause: float, seed: int | None, first_piece: int
    ) -> Iterator[Samples]:
        speaker_id = self._speaker_id(speaker)
        check_delivery(speed, pause, seed)
        parts = self._reader.read([text] if isinstance(text, str) else text, pause / speed)
        if isinstance(text, str):
            parts = itertools.chain([next(parts)], parts)
        scales = replace(self._scales, length_scale=self._scales.length_scale / speed)
        return self._speak(parts, speaker_id, scales, np.random.default_rng(seed), first_piece)

    def _speak(
        self,
        parts: Iterable[tuple[float, list[int]]],
        speaker: int,
        scales: Scales,
        random: np.random.Generator,
        first_piece: int,
    ) -> Iterator[Samples]:
        frames, growth = 0, self._stages.layout.growth
        asked_at = time.monotonic()
        for pause, tokens in parts:
            if time.monotonic() - asked_at > STALL_SECONDS:
                frames = 0
            if silence := round(pause * self.sample_rate):
                yield np.zeros(silence, np.float32)
            sentence = Sentence(self._stages, tokens, speaker, scales, random)
            while sentence.left:
                # A piece must be ready before those ahead of it have been played.
                size = min(max(first_piece, frames * growth), LONGEST_PIECE, sentence.left)
                frames += size
                yield limited(sentence.take(size) * self._gains[speaker])
            asked_at = time.monotonic()

    def _speaker_id(self, speaker: str | int) -> int:
        ids = {name: absent["id"] for name, absent in self._not_selected.items()} | self.speakers
        name = unicodedata.normalize("NFC", speaker) if isinstance(speaker, str) else None
        if name not in ids:
            name = next(
                (name for name, number in ids.items() if number is not None and str(number) == str(speaker)),
                None,
            )
        if name in self.speakers:
            return self.speakers[name]
        known = ", ".join(f"{name} (id {number})" for name, number in self.speakers.items())
        if name is None:
            raise VoicemillError(f"Unknown speaker {speaker!r}. This voice has: {known}.")
        reason = self._not_selected[name]["reason"]
        raise VoicemillError(f"Speaker {name!r} was not selected: {reason}. This voice has: {known}.")
