"""The voice folder: all that speaking needs, in Piper's voice format."""

from collections.abc import Sequence
from pathlib import Path

from voicemill.corpus.records import Verdict
from voicemill.export.onnx_model import export_onnx
from voicemill.files import write_json
from voicemill.speech.voice import CONFIG, FORMAT, MODEL
from voicemill.text.phonemes import ESPEAK_VOICE
from voicemill.training.run import Progress
from voicemill.training.speaker_ids import load_ids


def write_voice(
    progress: Progress,
    results: Path,
    verdicts: Sequence[Verdict],
    spell_numbers: bool,
    folder: Path,
) -> None:
    model = export_onnx(results / progress.run, folder / MODEL)
    ids = load_ids(results)
    selected = {verdict.speaker for verdict in verdicts if verdict.selected}
    reasons = dict.fromkeys(ids, "their recordings were removed") | {v.speaker: v.reason for v in verdicts}
    config = {
        "audio": {"sample_rate": model.sample_rate},
        "hop_length": model.hop_length,
        "espeak": {"voice": ESPEAK_VOICE},
        "language": {"code": "en_US"},
        "inference": {"noise_scale": 0.667, "length_scale": 1.0, "noise_w": 0.8},
        "phoneme_type": "espeak",
        "num_symbols": len(model.tokens),
        "phoneme_id_map": {token: [number] for number, token in enumerate(model.tokens)},
        "num_speakers": model.speaker_rows,
        "speaker_id_map": {name: number for name, number in ids.items() if name in selected},
        "default_speaker_id": min(ids[name] for name in selected),
        "voicemill": {
            "format": FORMAT,
            "spell_numbers": spell_numbers,
            "not_selected": {
                name: {"id": ids.get(name), "reason": reason}
                for name, reason in reasons.items()
                if name not in selected
            },
        },
    }
    write_json(folder / CONFIG, config)
    write_json(folder / "training.json", progress.model_dump())
