"""What the page shows of the mixed recordings: whose each part is, how it sounds, and what is nobody's."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import numpy as np

from voicemill.corpus.corrections import Stretches
from voicemill.corpus.flaws import penalty
from voicemill.corpus.people.records import Part, People, Person, Sound, Sounds, Voice
from voicemill.corpus.records import Clip, Corpus, Rejection, main_losses
from voicemill.report.speakers import seconds_by_cause

SAMPLES = 3  # of each part
SAMPLE_SECONDS = 6  # a longer clip is no surer
SUSPECT = ("other speaker", "your corrections")  # a clip that was left out for these may be someone else's
MOST_ALIKE = 5


@dataclass
class Talk:
    """What the workflow found. It is empty in a project without mixed recordings."""

    people: People = field(default_factory=People)
    voices: Sequence[Voice] = ()
    clips: Iterable[Clip] = ()  # by recording, and read once: all at a time would fill the memory
    folders: Mapping[str, Sounds] = field(default_factory=dict)


def talk_data(
    talk: Talk, corpus: Corpus, cleaned: Mapping[str, Mapping[str, Any]]
) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """The parts, and a timeline for each of their recordings, which all who speak in it share."""
    voices = {(voice.recording, voice.label): voice for voice in talk.voices}
    numbers = {name: n for n, name in enumerate(sorted({name for name, _ in talk.people.owners()}))}
    timelines: list[dict[str, Any]] = [{"turns": []} for _ in numbers]
    samples = _samples(talk.clips, corpus)
    parts: list[dict[str, Any]] = []
    sounds = defaultdict(list, {speaker: list(own.sounds) for speaker, own in talk.folders.items()})
    for speaker, person in talk.people.speakers.items():
        for part, voice, turns in _shown_parts(person, voices):
            start, end = max(voice.turns, key=lambda turn: turn[1] - turn[0])
            timelines[numbers[part.recording]]["turns"] += [(*turn, len(parts)) for turn in turns]
            sounds[speaker] += [voice.sound] if voice.sound else []
            parts.append(
                {
                    **part.model_dump(include={"found_as", "uncorrected", "penalty"}),
                    "speaker": speaker,
                    "excluded": person.excluded,
                    "recording": numbers[part.recording],
                    "given": voice.name,
                    "seconds": round(sum(end - start for start, end in turns), 1),
                    "samples": samples.get((part.recording, part.label)) or [{"start": start, "end": end}],
                }
            )

    unused: dict[str, list[Rejection]] = defaultdict(list)
    nobodys: dict[str, list[tuple[float, float, str]]] = defaultdict(list)
    for row in corpus.rejected.get("", []):
        if row.recording in cleaned:
            end = row.end or cleaned[row.recording]["length"]
            nobodys[row.recording].append((row.start or 0, end, row.reason))
        if row.recording not in numbers:
            unused[row.recording].append(row)
    for name, number in numbers.items():
        timelines[number]["nobodys"] = nobodys[name]
    summary = {
        "parts": parts,
        "recordings": [{"name": name, **cleaned[name]} for name in numbers],
        "folders": list(talk.folders),
        "alike": _most_alike({speaker: own for speaker, own in sounds.items() if own}),
        "causes": seconds_by_cause(stretch for own in nobodys.values() for stretch in own),
        "unusable": [
            {"name": name, "reason": rows[0].reason if len(rows) == 1 else main_losses(rows)}
            for name, rows in unused.items()
        ],
    }
    return summary, timelines


def _shown_parts(
    person: Person, voices: Mapping[tuple[str, str], Voice]
) -> list[tuple[Part, Voice, list[tuple[float, float]]]]:
    """With their turns. The surest comes first, since the page anchors a correction on it."""
    names = Stretches(person.corrections, "name")
    own = [(part, voices[part.recording, part.label]) for part in person.parts]
    own.sort(key=lambda pair: (not pair[1].sound, pair[0].penalty, -pair[1].seconds))
    shown: dict[tuple[str, str | None], tuple[Part, Voice, list[tuple[float, float]]]] = {}
    for part, voice in own:
        # Speech under noise goes wherever its clear voice does, unless it has a name of its own.
        clear = shown.get((voice.recording, voice.spoiled_of))
        if clear and not any(names.over(voice.recording, *turn) for turn in voice.turns):
            clear[2].extend(voice.turns)
        else:
            shown[voice.recording, voice.label] = part, voice, list(voice.turns)
    return list(shown.values())


def _samples(clips: Iterable[Clip], corpus: Corpus) -> dict[tuple[str, str | None], list[dict[str, Any]]]:
    """The best clips of each part. Those in the corpus have been checked for their voice, and come first."""
    wavs = {(own.clip.place, own.clip.end): own.wav for own in corpus.utterances if own.clip.voice}
    suspect = {row.place for rows in corpus.rejected.values() for row in rows if row.cause in SUSPECT}

    def order(clip: Clip) -> tuple[bool, bool, float, float]:
        is_kept, seconds = (clip.place, clip.end) in wavs, min(clip.seconds, SAMPLE_SECONDS)
        return clip.place in suspect, not is_kept, round(penalty(clip), 1), -seconds

    samples: dict[tuple[str, str | None], list[dict[str, Any]]] = defaultdict(list)
    for _, of_recording in groupby(clips, key=lambda clip: clip.recording):
        for clip in sorted(of_recording, key=order):
            if len(own := samples[clip.part]) < SAMPLES:
                own.append({"start": clip.start, "end": clip.end, "audio": wavs.get((clip.place, clip.end))})
    return samples


def _most_alike(sounds: Mapping[str, Sequence[Sound]]) -> list[tuple[str, list[str]]]:
    if not sounds:
        return []
    # Slow to import, and only mixed recordings need it.
    from voicemill.corpus.people.sounds import vectors_of

    names, centres = list(sounds), np.array([vectors_of(own).mean(axis=0) for own in sounds.values()])
    return [
        (name, [names[n] for n in np.argsort(-centres @ centre)[: MOST_ALIKE + 1] if names[n] != name])
        for name, centre in zip(names, centres, strict=True)
    ]
