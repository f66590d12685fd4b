"""A run of the warm recipe, whole and in stages."""

from pathlib import Path

import torch
import yaml
from torch import Tensor

from voicemill.export import quick_layers
from voicemill.export.onnx_model import SPEAKER, TOKENS, Stage, Trained
from voicemill.speech.folder import Layout, SourceFilter
from voicemill.training.layout import HOP
from voicemill.training.records import CONFIG, MODEL
from voicemill.training.start import read_weights
from voicemill.training.warm.backbone import CHANNELS
from voicemill.training.warm.generator import OPENING, OPENING_CONTEXT, SCALES, SMOOTHINGS, Generator
from voicemill.training.warm.inputs import INPUTS, at_pace, with_places
from voicemill.training.warm.questions import RISE_WITHIN
from voicemill.training.warm.sound import COLUMNS
from voicemill.training.warm.synthesizer import SYNTHESIS_REACH


def load_trained(run: Path) -> Trained:
    config = yaml.safe_load((run / CONFIG).read_bytes())
    sizes, piper = config["tts_conf"], config["piper"]
    generator = Generator(sizes, piper)
    generator.load_state_dict(read_weights(run / MODEL))
    networks, rate = generator.networks, sizes["sampling_rate"]
    return Trained(
        model=generator,
        stages=_stages(generator),
        layout=Layout(
            hop=HOP,
            first_piece=-(-rate // (10 * HOP)),  # a tenth of a second
            growth=4,
            flow_reach=quick_layers.flow_reach(generator.backbone.flow),
            wave_reach=SYNTHESIS_REACH,
            source_filter=SourceFilter(
                opening=OPENING,
                opening_context=OPENING_CONTEXT,
                ending=RISE_WITHIN,
                tune_reach=networks.melody.reach + SMOOTHINGS,
                timbre_reach=networks.timbre.reach,
            ),
        ),
        sample_rate=rate,
        espeak_voice=piper["espeak_voice"],
        id_map=piper["id_map"],
        speaker_rows=sizes["speakers"],
        scales=SCALES,
        lasting_weights=dict(networks.named_parameters("networks")),
    )


def _stages(generator: Generator) -> dict[str, Stage]:
    backbone, synthesizer = generator.backbone, generator.synthesizer

    def encode(tokens: Tensor, noise: Tensor, length: Tensor, speaker: Tensor) -> tuple[Tensor, ...]:
        x = quick_layers.encode(backbone, tokens)
        frames = quick_layers.durations(backbone.durations, x, noise)
        return backbone.prior(x), frames, generator.paces[speaker + 1] * length

    def flow(sample: Tensor, spare: Tensor) -> Tensor:
        return quick_layers.undo_flow(backbone.flow, sample, spare)

    def tune(latents: Tensor, total: Tensor, pace: Tensor, tokens: Tensor, speaker: Tensor) -> Tensor:
        inputs = at_pace(with_places(latents, total), pace)
        return torch.cat([inputs, generator.intonation(inputs, tokens, speaker + 1)[:, None]], 1)

    def timbre(frames: Tensor, speaker: Tensor) -> Tensor:
        row = speaker + 1
        return generator.faded(generator.sound(frames[:, :INPUTS], frames[:, INPUTS], row), row)

    def wave(frames: Tensor, start: Tensor, anchor: Tensor, phase: Tensor) -> tuple[Tensor, Tensor]:
        period, cycles = synthesizer.cycles(frames)
        # What had gone by before each frame. The pulses go on from `phase` at the frame `anchor`.
        # It has one dimension, since the exporter would work out a bare double in float32.
        phases = torch.cat([cycles.new_zeros(1), cycles.reshape(-1, HOP)[:, -1]])
        shift = phase - phases[anchor]
        return synthesizer.play(frames, period, cycles + shift, start), phases + shift

    one, zero, count = torch.tensor(1.0), torch.tensor(0), 2 * OPENING_CONTEXT
    latents = torch.zeros(count, CHANNELS)
    return {
        "encode": Stage(encode, (TOKENS, torch.zeros(len(TOKENS), 2), one, SPEAKER), ["tokens", "noise"]),
        "flow": Stage(flow, (latents, torch.tensor([1, 1])), ["sample"]),
        "tune": Stage(tune, (latents, one * count, one, TOKENS, SPEAKER), ["latents", "tokens"]),
        "timbre": Stage(timbre, (torch.zeros(count, INPUTS + 1), SPEAKER), ["frames"]),
        "wave": Stage(wave, (torch.zeros(count, COLUMNS), zero, zero + 1, one.double()[None]), ["frames"]),
    }
