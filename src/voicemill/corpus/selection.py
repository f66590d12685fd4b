"""The selection table: which speakers go into the voice, and why."""

import math
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from voicemill.config import SelectSettings
from voicemill.corpus.records import Clips, Selection, SpeakerStats, Verdict, main_losses, total_seconds
from voicemill.errors import VoicemillError, count, some


def select_speakers(
    stats: Sequence[SpeakerStats],
    settings: SelectSettings,
    transcripts: Mapping[str, Clips],
    excluded: Collection[str] = (),
) -> Selection:
    """A speaker who has been transcribed is judged by the clips that came through it."""
    stats = sorted(stats, key=lambda own: own.speaker)
    reasons: dict[str, str] = {}
    for index, own in enumerate(stats):
        if (transcript := transcripts.get(own.speaker)) is not None:
            figures = {
                "seconds": round(total_seconds(transcript.clips), 3),
                "utterances": len(transcript.clips),
                "losses": main_losses(transcript.rejected),
            }
            stats[index] = own = own.model_copy(update=figures)
        if own.speaker in settings.exclude:
            reasons[own.speaker] = "listed in select.exclude"
        elif own.speaker in excluded:
            reasons[own.speaker] = "excluded by your corrections"
        elif shortfalls := _shortfalls(own, settings):
            when = "" if transcript is None else "after transcription: "
            reasons[own.speaker] = when + "; ".join(shortfalls)
            if own.losses and (own.seconds < settings.least_seconds or not own.utterances):
                reasons[own.speaker] += f". Left out: {own.losses}"

    eligible = [own for own in stats if own.speaker not in reasons]
    if not eligible:
        lines = some((f"  {speaker}: {reason}" for speaker, reason in reasons.items()), 200, "\n")
        raise VoicemillError(
            f"No speaker is eligible:\n{lines}\n"
            "Add recordings, or change the thresholds under `select` in the config."
        )
    chosen = {own.speaker: "listed in select.include" for own in eligible if own.speaker in settings.include}
    ranked = sorted((own for own in eligible if own.speaker not in chosen), key=_median)
    places = len(ranked) if settings.count == "all" else min(len(ranked), settings.count - len(chosen))
    if settings.order == "highest":
        ranked.reverse()
    winners = _spread(ranked, places) if settings.order == "spread" else set(range(places))
    for index, own in enumerate(ranked):
        side = "highest" if settings.order == "highest" else "lowest"
        standing = f"pitch rank {index + 1} of {len(ranked)} from the {side}"
        if index in winners:
            chosen[own.speaker] = standing
        else:
            reasons[own.speaker] = f"{standing}; select.count is {settings.count}, in order {settings.order}"

    reasons |= chosen
    verdicts = [
        Verdict(**own.model_dump(), selected=own.speaker in chosen, reason=reasons[own.speaker])
        for own in stats
    ]
    return Selection(verdicts=verdicts, transcribed=sorted(transcripts))


def _median(stats: SpeakerStats) -> float:
    assert stats.f0_median_hz is not None
    return stats.f0_median_hz


def _shortfalls(stats: SpeakerStats, settings: SelectSettings) -> list[str]:
    if not stats.utterances:
        return [f"no usable speech, needs {settings.least_seconds:g} s"]
    if stats.speaker in settings.include:
        return []
    found = []
    if stats.seconds < settings.least_seconds:
        found.append(
            f"{math.floor(stats.seconds * 10) / 10:g} s of usable speech, needs {settings.least_seconds:g}"
        )
    if stats.utterances < settings.min_utterances:
        found.append(f"{count(stats.utterances, 'utterance')}, needs {settings.min_utterances}")
    if (stats.voiced_ratio or 0) < settings.min_voiced_ratio:
        found.append(f"voiced ratio {stats.voiced_ratio:g}, needs {settings.min_voiced_ratio:g}")
    if stats.f0_median_hz is None:
        found.append("no pitch found")
    elif stats.f0_median_hz < (settings.min_f0_hz or 0):
        found.append(
            f"median pitch {stats.f0_median_hz:g} Hz, below select.min_f0_hz ({settings.min_f0_hz:g})"
        )
    elif stats.f0_median_hz > (settings.max_f0_hz or math.inf):
        found.append(
            f"median pitch {stats.f0_median_hz:g} Hz, above select.max_f0_hz ({settings.max_f0_hz:g})"
        )
    return found


def _spread(ranked: Sequence[SpeakerStats], places: int) -> set[int]:
    """The speakers nearest to marks that divide the range of medians into equal musical steps."""
    if not places:
        return set()
    pitches = np.log([_median(own) for own in ranked])
    marks = np.linspace(pitches[0], pitches[-1], places) if places > 1 else [(pitches[0] + pitches[-1]) / 2]
    winners: list[int] = []
    for done, mark in enumerate(marks):
        # Each pick lies above the last, and leaves enough speakers for the marks to come.
        first, last = winners[-1] + 1 if winners else 0, len(ranked) - places + done
        winners.append(first + int(np.abs(pitches[first : last + 1] - mark).argmin()))
    return set(winners)
