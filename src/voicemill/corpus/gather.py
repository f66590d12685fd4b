"""Gather the speakers' results into one corpus."""

from collections.abc import Mapping, Sequence

from voicemill.corpus.records import (
    NOT_SELECTED,
    Clips,
    Corpus,
    Ranking,
    Rejection,
    Selection,
    Utterances,
    not_needed,
)
from voicemill.corpus.transcripts.notes import merged


def gather(
    selection: Selection,
    rankings: Mapping[str, Ranking],
    transcripts: Mapping[str, Clips],
    dumps: Mapping[str, Utterances],
    nobodys: Sequence[Rejection],
) -> Corpus:
    """Every stretch of every recording ends up as an utterance or as a rejection."""
    rejected = {"": list(nobodys)}
    for verdict in selection.verdicts:
        ranking = rankings[verdict.speaker]
        last = transcripts.get(verdict.speaker)
        rows = list(last.rejected) if last else ranking.rejected + not_needed(ranking.reserve)
        if not verdict.selected:
            rows += [clip.rejection(NOT_SELECTED) for clip in (last or ranking).clips]
        rejected[verdict.speaker] = sorted(rows, key=lambda row: (row.recording, row.start or 0))
    utterances = [utterance for speaker in selection.selected for utterance in dumps[speaker].utterances]
    mismatches = merged(own.mismatches for own in transcripts.values())
    return Corpus(
        verdicts=selection.verdicts, utterances=utterances, rejected=rejected, mismatches=mismatches
    )
