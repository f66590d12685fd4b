"""The voice folder: all that speaking needs, in Piper's voice format."""

from collections.abc import Sequence
from pathlib import Path

import torch

from voicemill.config import TextSettings
from voicemill.corpus.records import Verdict
from voicemill.export.loudness import even_gains
from voicemill.export.onnx_model import export_onnx, export_stages
from voicemill.files import remove, whole, write_json
from voicemill.speech.folder import CONFIG, FORMAT, MODEL, STAGES, WEIGHTS
from voicemill.training.base import Credit
from voicemill.training.records import Progress
from voicemill.training.speaker_ids import load_ids


def write_voice(
    progress: Progress,
    base: Credit | None,
    results: Path,
    verdicts: Sequence[Verdict],
    text: TextSettings,
    folder: Path,
) -> None:
    if progress.recipe == "warm":
        from voicemill.export.warm_model import load_trained
    else:
        from voicemill.export.espnet_model import load_trained
    model = load_trained(results / progress.run)
    export_onnx(model.model, folder / MODEL)
    export_stages(model, folder / STAGES)
    remove(folder / WEIGHTS)
    if model.lasting_weights:
        with whole(folder / WEIGHTS) as draft:
            torch.save({name: values.detach() for name, values in model.lasting_weights.items()}, draft)
    ids = load_ids(results)
    selected = {verdict.speaker for verdict in verdicts if verdict.selected}
    speakers = {name: number for name, number in ids.items() if name in selected}
    reasons = dict.fromkeys(ids, "their recordings were removed, or they have another name now")
    reasons |= {verdict.speaker: verdict.reason for verdict in verdicts}
    config = {
        "audio": {"sample_rate": model.sample_rate},
        "hop_length": model.layout.hop,
        "espeak": {"voice": model.espeak_voice},
        "language": {"code": "en_US"},
        "inference": model.scales,
        "phoneme_type": "espeak",
        "num_symbols": max(max(ids) for ids in model.id_map.values()) + 1,
        "phoneme_id_map": model.id_map,
        "num_speakers": model.speaker_rows,
        "speaker_id_map": speakers,
        "default_speaker_id": min(ids[name] for name in selected),
        "voicemill": {
            "format": FORMAT,
            "base": base and base.model_dump(),
            "spell_numbers": text.spell_numbers,
            "pronunciations": text.pronunciations,
            "gains": even_gains(model, folder / STAGES, speakers),
            "not_selected": {
                name: {"id": ids.get(name), "reason": reason}
                for name, reason in reasons.items()
                if name not in selected
            },
        },
    }
    write_json(folder / CONFIG, config)
    write_json(folder / "training.json", progress.model_dump())
