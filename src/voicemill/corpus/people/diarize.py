"""Diarize: find the turns in recordings of several people, and cut clips that lie within one turn."""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import batched
from pathlib import Path

import numpy as np

from voicemill.audio.voiceprint import SpeakerEncoder
from voicemill.config import SegmentSettings
from voicemill.corpus.cleaned_audio import CleanedAudio
from voicemill.corpus.cuts import Reader, Span, cut_pieces, speech_pieces
from voicemill.corpus.flaws import background
from voicemill.corpus.inventory import Source
from voicemill.corpus.people.records import Voice, Voices
from voicemill.corpus.people.rttm import label_by_turns, name_in, read_rttm
from voicemill.corpus.people.sounds import sound_of
from voicemill.corpus.people.turns import label_pieces, turns_of
from voicemill.corpus.records import Clip, Clips
from voicemill.corpus.segment import listen, measure

log = logging.getLogger(__name__)

PIECES_AT_ONCE = 48
PIECE_MARGIN = 0.04
MOMENT_STEP = 80
MURKY = 1.8  # the background's penalty at which the encoder hears it rather than the person


def diarize_batch(
    audio: CleanedAudio,
    batch: str,
    sources: Sequence[Source],
    rttm_files: Mapping[str, Path],
    encoder: SpeakerEncoder,
    settings: SegmentSettings,
) -> tuple[Clips, Voices]:
    result, voices = Clips(rejected=audio.batches[batch].rejected), Voices()
    digests = {source.name: source.digest for source in sources}
    for recording in audio.batches[batch].recordings:
        name, first = recording.name, len(result.clips)
        given = read_rttm(rttm_files[name], name, audio.lengths[name]) if name in rttm_files else None
        activity, read = listen(audio, batch, recording)
        pieces = speech_pieces(activity, read, settings)
        if given:
            labels, turns = label_by_turns(pieces, given), defaultdict(list)
            for turn in given:
                turns[turn.label].append((turn.start, turn.end))
        else:
            labels = _labels(pieces, read, encoder)
            turns = defaultdict(list, turns_of(pieces, labels))
        cuts, scraps = cut_pieces(pieces, activity, settings, labels)
        whose = dict(zip(pieces, labels, strict=True))
        result.add(measure(audio, batch, recording, cuts, scraps, settings, whose))
        clear = _clear_voices(result.clips[first:], keep_all=bool(given))
        for label, own in turns.items():
            sound = sound_of(clear[label], audio, encoder) if label in clear else None
            voices.voices.append(
                Voice(
                    batch=batch,
                    recording=name,
                    digest=digests[name],
                    label=label,
                    turns=own,
                    sound=sound,
                    given=bool(given),
                    name=name_in(label) if given else None,
                )
            )
        log.info("%s: %d voices in %d candidates", name, len(clear), len(result.clips) - first)
    return result, voices


def _labels(pieces: Sequence[Span], read: Reader, encoder: SpeakerEncoder) -> list[str | None]:
    moments = []
    for part in batched(pieces, PIECES_AT_ONCE):
        sounds = (read(max(0, start - PIECE_MARGIN), end + PIECE_MARGIN) for start, end in part)
        moments += encoder.embed([encoder.moments(sound, MOMENT_STEP) for sound in sounds])
    return [None if number is None else str(number + 1) for number in label_pieces(pieces, moments)]


def _clear_voices(clips: Sequence[Clip], keep_all: bool) -> dict[str, list[Clip]]:
    """The clips of each voice. Speech over music or noise clusters by that, and is no voice."""
    by_voice = defaultdict(list)
    for clip in clips:
        by_voice[clip.voice or ""].append(clip)
    murk = {label: np.quantile([background(clip) for clip in own], 0.25) for label, own in by_voice.items()}
    most = max(MURKY, min(murk.values(), default=0) + 0.5)
    return {label: own for label, own in by_voice.items() if keep_all or murk[label] <= most}
