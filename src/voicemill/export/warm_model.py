"""A run of the warm recipe, with Piper's interface."""

from pathlib import Path

import yaml

from voicemill.export.onnx_model import Trained
from voicemill.training.layout import HOP
from voicemill.training.records import CONFIG, MODEL
from voicemill.training.start import read_weights
from voicemill.training.warm.generator import SCALES, Generator


def load_trained(run: Path) -> Trained:
    config = yaml.safe_load((run / CONFIG).read_bytes())
    sizes, piper = config["tts_conf"], config["piper"]
    generator = Generator(sizes, piper)
    generator.load_state_dict(read_weights(run / MODEL))
    return Trained(
        model=generator,
        sample_rate=sizes["sampling_rate"],
        hop_length=HOP,
        espeak_voice=piper["espeak_voice"],
        id_map=piper["id_map"],
        speaker_rows=sizes["speakers"],
        scales=SCALES,
        lasting_weights=dict(generator.networks.named_parameters("networks")),
    )
