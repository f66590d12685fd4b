"""Text and a speaker in, a waveform out."""

import json
import os
import textwrap
import unicodedata
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np
import onnxruntime

from voicemill.audio.levels import Samples, guard_peak
from voicemill.errors import VoicemillError, check_format
from voicemill.text.normalize import is_speakable, normalize
from voicemill.text.phonemes import sentences, token_ids

FORMAT = 1
MODEL = "voice.onnx"
CONFIG = "voice.onnx.json"
WEIGHTS = "weights.pth"  # for a later voice to start from; speaking does not need it

SENTENCE_PAUSE = 0.2
# The model's memory grows with the square of a sentence's length, so a longer one is spoken in parts.
MOST_PHONEMES = 400


class Voice:
    """A voice folder, loaded. `speakers` maps names to ids."""

    def __init__(self, session: onnxruntime.InferenceSession, config: Mapping[str, Any]) -> None:
        self._session = session
        self._espeak_voice = config["espeak"]["voice"]
        self._id_map = config["phoneme_id_map"]
        scales = [config["inference"][name] for name in ("noise_scale", "length_scale", "noise_w")]
        self._scales = np.array(scales, np.float32)
        self._spell_numbers = config["voicemill"]["spell_numbers"]
        self._not_selected = config["voicemill"]["not_selected"]
        self.sample_rate: int = config["audio"]["sample_rate"]
        self.speakers: dict[str, int] = config["speaker_id_map"]

    @classmethod
    def load(cls, folder: str | os.PathLike[str]) -> Self:
        model, config_file = Path(folder, MODEL), Path(folder, CONFIG)
        for file in (model, config_file):
            if not file.is_file():
                raise VoicemillError(f"{folder} is not a voice folder, which would hold {file.name}.")
        try:
            session = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise VoicemillError(f"{model} is damaged: {error}") from None
        try:
            config = json.loads(config_file.read_bytes())
            check_format(config["voicemill"]["format"], FORMAT, config_file)
            return cls(session, config)
        except (ValueError, KeyError, TypeError) as error:
            raise VoicemillError(f"{config_file} is damaged, or not Voicemill's: {error!r}") from None

    def say(self, text: str, speaker: str | int) -> Samples:
        """Mono float32 samples at `sample_rate`. A speaker is a name or an id; a name comes first."""
        return np.concatenate(list(self.stream(text, speaker)))

    def stream(self, text: str, speaker: str | int) -> Iterator[Samples]:
        """As `say`, a sentence at a time. A bad speaker or text raises at the call."""
        speaker_id = self._speaker_id(speaker)
        words = normalize(text, self._spell_numbers)
        parts = [
            part
            for sentence in sentences(words, self._espeak_voice)
            for part in textwrap.wrap(sentence, MOST_PHONEMES)
            if is_speakable(part)
        ]
        if not parts or not is_speakable(words):
            raise VoicemillError("The text has no words to speak.")
        return self._speak(parts, speaker_id)

    def _speak(self, parts: list[str], speaker_id: int) -> Iterator[Samples]:
        for number, phonemes in enumerate(parts):
            tokens = token_ids(phonemes, self._id_map)
            feed = {
                "input": np.array([tokens], np.int64),
                "input_lengths": np.array([len(tokens)], np.int64),
                "scales": self._scales,
                "sid": np.array([speaker_id], np.int64),
            }
            samples = guard_peak(self._session.run(None, feed)[0].ravel())
            yield np.pad(samples, (round(SENTENCE_PAUSE * self.sample_rate) if number else 0, 0))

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
