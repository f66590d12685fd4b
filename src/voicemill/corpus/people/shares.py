"""Sharing out what was found in the mixed recordings."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from voicemill.corpus.people.records import Part, People, Voice
from voicemill.corpus.people.rttm import Turn, rttm_text
from voicemill.corpus.records import DOUBTFUL_SPEAKER, Clips, Rejection, Voiceprint
from voicemill.files import digest, whole

UNPLACED = f"{DOUBTFUL_SPEAKER}: too little clear speech to tell whose"
LONGEST_NAME = 250  # bytes


def share_of(batch: Clips, parts: Iterable[Part]) -> Clips:
    """What these parts have of a batch of mixed recordings."""
    penalties = {(part.recording, part.label): part.penalty for part in parts}
    return Clips(
        clips=[
            clip.model_copy(update={"penalty": penalties[clip.part]})
            for clip in batch.clips
            if clip.part in penalties
        ],
        rejected=[row for row in batch.rejected if row.part in penalties],
    )


def voiceprints_of(voices: Iterable[Voice], parts: Iterable[Part]) -> list[Voiceprint]:
    own = {(part.recording, part.label) for part in parts}
    return [
        Voiceprint(centre=voice.sound.centre, usual_likeness=voice.sound.usual_likeness)
        for voice in voices
        if voice.sound and (voice.recording, voice.label) in own
    ]


def left_over(batches: Iterable[Clips], people: People) -> list[Rejection]:
    """All that is nobody's."""
    owned, rows = people.owners(), []
    for batch in batches:
        rows += [row for row in batch.rejected if row.part not in owned]
        rows += [clip.rejection(UNPLACED) for clip in batch.clips if clip.part not in owned]
    return sorted(rows, key=lambda row: (row.recording, row.start or 0))


def write_rttm(voices: Sequence[Voice], people: People, folder: Path) -> None:
    """A file for each recording in which someone speaks."""
    owners = people.owners()
    turns: dict[str, list[Turn]] = defaultdict(list)
    for voice in voices:
        if speaker := owners.get((voice.recording, voice.label), voice.label if voice.given else None):
            turns[voice.recording] += [Turn(start, end, speaker) for start, end in voice.turns]
    with whole(folder) as draft:
        draft.mkdir()
        for recording, own in turns.items():
            # A manifest can name a file outside the recordings folder.
            path = draft.joinpath(*("__" if part in ("", "..") else part for part in recording.split("/")))
            if len(path.name.encode()) > LONGEST_NAME:
                path = path.with_name(f"{path.name[:50]}-{digest(recording)}")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.with_name(f"{path.name}.rttm").write_text(rttm_text(recording, own), encoding="utf-8")
