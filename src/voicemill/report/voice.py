"""What the page says of the voice, and whether that voice belongs to this corpus."""

import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from voicemill.corpus.records import Corpus
from voicemill.evaluation.records import Evaluation
from voicemill.files import Manifest, digest

# Relative to the results folder.
RECORD = "work/reported_voice.json"
TRAINING = "voice/training.json"
EVALUATION = "work/evaluation.json"


class Pair(BaseModel):
    """One text, from the speaker and from the voice. The paths are relative to the results folder."""

    text: str
    real: str
    synthesised: str
    held_out: bool


class ReportedVoice(Manifest):
    """Saved at a moment when the workflow has found the voice and its evaluation up to date."""

    fingerprint: str
    pairs: dict[str, Pair]  # by speaker


def record_voice(corpus: Corpus, settings: Any, pairs: dict[str, Pair], results: Path) -> ReportedVoice:
    texts = [(results / name).read_text("utf-8") for name in (TRAINING, EVALUATION)]
    return ReportedVoice(fingerprint=_fingerprint(corpus, settings, texts), pairs=pairs)


def voice_data(corpus: Corpus, settings: Any, results: Path) -> dict[str, Any]:
    absent = {"state": "stale" if (results / TRAINING).exists() else "none"}
    try:  # Snakemake may be removing these just now, to make them anew
        record = ReportedVoice.load(results / RECORD)
        training, evaluation = texts = [
            (results / name).read_text("utf-8") for name in (TRAINING, EVALUATION)
        ]
    except FileNotFoundError:
        return absent
    if record.fingerprint != _fingerprint(corpus, settings, texts):
        return absent
    scores = [
        {**score.model_dump(), "faults": score.faults, "pair": record.pairs[score.speaker].model_dump()}
        for score in Evaluation.model_validate_json(evaluation).scores
    ]
    # A loss that ran away is NaN, which JSON in a browser does not have.
    return {
        "state": "current",
        "training": json.loads(training, parse_constant=lambda _: None),
        "scores": scores,
    }


def _fingerprint(corpus: Corpus, settings: Any, records: list[str]) -> str:
    clips = (part for own in corpus.utterances for part in (own.id, own.digest, own.text, own.phonemes))
    return digest(json.dumps(settings, sort_keys=True), *records, *clips)
