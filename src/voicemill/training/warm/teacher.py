"""What the base teaches: its own speech, with the latents that it was made from.

Two minutes of a speaker lack most pairs of sounds. The base says them all, and trains beside the speakers.
"""

import random
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any, Self

import numpy as np
import onnx
import onnxruntime
import torch

from voicemill.audio.levels import Samples
from voicemill.progress import still
from voicemill.text.phonemes import sentences, token_ids
from voicemill.training.warm.backbone import Backbone
from voicemill.training.warm.piper_weights import load_backbone
from voicemill.training.warm.sound import analyse

LESSONS = files(__package__).joinpath("lessons.txt").read_text("utf-8").splitlines()
# Shuffled words make no sense, but they bring new pairs of sounds and new stresses.
SHUFFLES = 2


@dataclass(frozen=True)
class Teacher:
    digest: str
    espeak_voice: str
    id_map: dict[str, list[int]]
    backbone: Backbone
    latents: list[Samples]  # of each sentence
    sounds: list[Samples]

    @classmethod
    def of_voice(cls, model: onnx.ModelProto, config: Mapping[str, Any], digest: str) -> Self:
        backbone = load_backbone(model.graph)
        latents: list[Samples] = []
        sounds = []
        for own, wave in _speak_lessons(model, config):
            still(f"The base is reading its lessons, once: {len(latents)} sentences")
            latents.append(own)
            sounds.append(analyse(0.5 * wave / np.abs(wave).max(), config["audio"]["sample_rate"]))
        return cls(digest, config["espeak"]["voice"], config["phoneme_id_map"], backbone, latents, sounds)

    @classmethod
    def load(cls, path: Path) -> Self:
        stored, backbone = torch.load(path, weights_only=True), Backbone().eval()
        backbone.load_state_dict(stored["backbone"])
        arrays = {name: [own.float().numpy() for own in stored[name]] for name in ("latents", "sounds")}
        return cls(**stored | arrays | {"backbone": backbone})

    def save(self, path: Path) -> None:
        tensors = {
            name: [torch.tensor(own).half() for own in vars(self)[name]] for name in ("latents", "sounds")
        }
        torch.save(vars(self) | tensors | {"backbone": self.backbone.state_dict()}, path)

    def sample_sentences(self) -> list[Samples]:
        """The latents of about a minute of ordinary sentences."""
        return self.latents[len(LESSONS) // 4 : len(LESSONS) : 3]


def _speak_lessons(model: onnx.ModelProto, config: Mapping[str, Any]) -> Iterator[tuple[Samples, Samples]]:
    """For each sentence, the latents (T_feats, C) and the waveform."""
    (decoder,) = (node for node in model.graph.node if "dec.conv_pre.bias" in node.input)
    model.graph.output.add(name=decoder.input[0])
    onnxruntime.set_seed(0)
    session = onnxruntime.InferenceSession(model.SerializeToString(), providers=["CPUExecutionProvider"])
    chance = random.Random(0)
    for text in _texts(chance):
        for phonemes in sentences(text, config["espeak"]["voice"]):
            tokens = token_ids(phonemes, config["phoneme_id_map"])
            scales = [chance.uniform(0, 0.4), chance.uniform(0.8, 1.15), chance.uniform(0.2, 0.8)]
            feed = {
                "input": np.array([tokens], np.int64),
                "input_lengths": np.array([len(tokens)], np.int64),
                "scales": np.array(scales, np.float32),
            }
            wave, latents = session.run(None, feed)
            yield latents[0].T, wave.ravel()


def _texts(chance: random.Random) -> Iterator[str]:
    yield from LESSONS
    words = [word.strip(".?!").lower() for lesson in LESSONS for word in lesson.split()]
    for _ in range(SHUFFLES):
        chance.shuffle(words)
        for start in range(0, len(words), 10):
            yield " ".join(words[start : start + 10]).rstrip(",;") + "."
