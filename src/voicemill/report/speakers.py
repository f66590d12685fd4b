"""What the page shows of one speaker: a summary for the chart, and the details that it reads on demand."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from voicemill.corpus.flaws import FLAWS, remark
from voicemill.corpus.records import (
    NOT_SELECTED,
    SURE_PAUSE,
    CleanedBatch,
    Clip,
    Rejection,
    Utterance,
    Verdict,
)

KEPT = "kept"
UNSURE_WORD = 0.5
NOTICEABLE = 0.4  # of the penalty at which a flaw gets a clip dropped
UNLIKE = 0.05  # under the likeness of the speaker's median clip
MEASUREMENTS = ("confidence", "least_confidence", "likeness", "least_likeness", "penalty")


def cleaned_recordings(records: Sequence[Path], rate: int, results: Path) -> dict[str, dict[str, Any]]:
    """Where the page finds each recording's sound: the batch's file, and the seconds into it."""
    return {
        recording.name: {
            "audio": record.with_suffix(".flac").relative_to(results).as_posix(),
            "offset": round(recording.offset / rate, 3),
            "length": round(recording.length / rate, 3),
        }
        for record in records
        for recording in CleanedBatch.load(record).recordings
    }


def speaker_data(
    verdict: Verdict,
    utterances: Sequence[Utterance],
    rejected: Sequence[Rejection],
    cleaned: Mapping[str, Mapping[str, Any]],
) -> tuple[dict[str, Any], dict[str, Any]]:
    stretches: dict[str, list[tuple[float, float, str]]] = {}
    unusable = []
    for clip in (utterance.clip for utterance in utterances):
        stretches.setdefault(clip.recording, []).append((clip.start, clip.end, KEPT))
    for row in rejected:
        if row.recording in cleaned:  # a file without speech can still be heard
            end = cleaned[row.recording]["length"] if row.end is None else row.end
            stretches.setdefault(row.recording, []).append((row.start or 0, end, row.reason))
        else:
            unusable.append({"name": row.recording, "reason": row.reason})
    numbers = {name: number for number, name in enumerate(sorted(stretches))}
    recordings = [{"name": name, **cleaned[name], "stretches": sorted(stretches[name])} for name in numbers]

    likenesses = sorted(own.clip.likeness for own in utterances if own.clip.likeness is not None)
    usual = likenesses[len(likenesses) // 2] if likenesses else 0
    ordered = sorted(utterances, key=lambda utterance: -utterance.clip.doubt)
    clips = [_clip(own, numbers[own.clip.recording], usual) for own in ordered]
    summary = {
        **verdict.model_dump(exclude={"losses"}),
        "remark": remark([utterance.clip for utterance in utterances]),
        "causes": seconds_by_cause(stretch for own in stretches.values() for stretch in own),
        "flagged": sum(bool(clip["hints"]) for clip in clips),
        "unusable": unusable,
        "sample": {"audio": ordered[-1].wav} if ordered else _sample(recordings),
    }
    return summary, {"recordings": recordings, "clips": clips}


def seconds_by_cause(stretches: Iterable[tuple[float, float, str]]) -> dict[str, float]:
    seconds: dict[str, float] = defaultdict(float)
    for start, end, reason in stretches:
        seconds[reason.split(":")[0]] += end - start
    return {cause: round(own, 1) for cause, own in seconds.items()}


def _clip(utterance: Utterance, recording: int, usual_likeness: float) -> dict[str, Any]:
    clip = utterance.clip
    return {
        "recording": recording,
        "start": clip.start,
        "end": clip.end,
        "text": clip.text,
        "corrected": clip.corrected,
        "audio": utterance.wav,
        "hints": hints(clip, usual_likeness),
        # In the order of the page's own list. Names would be most of the file.
        "measured": [*(getattr(clip, name) for name in MEASUREMENTS), *dict(clip.quality).values()],
    }


def hints(clip: Clip, usual_likeness: float) -> list[str]:
    """What to listen for."""
    holds = {
        "an unsure word": clip.least_confidence is not None and clip.least_confidence < UNSURE_WORD,
        "unlike the speaker": clip.likeness is not None and clip.likeness < usual_likeness - UNLIKE,
        "a tight cut": min(clip.pause_before, clip.pause_after) < SURE_PAUSE,
        **{flaw.name: flaw.penalty(clip) > NOTICEABLE for flaw in FLAWS},
    }
    return [hint for hint, found in holds.items() if found]


def _sample(recordings: Sequence[Mapping[str, Any]]) -> dict[str, Any] | None:
    """A speaker who was not selected has no WAV files."""
    for recording in recordings:
        for start, end, reason in recording["stretches"]:
            if reason == NOT_SELECTED:
                offset = recording["offset"]
                return {"audio": recording["audio"], "from": offset + start, "to": offset + end}
    return None
