"""Diarize: find the turns in recordings of several people, and cut clips that lie within one turn."""

import logging
from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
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
from voicemill.corpus.people.sounds import sound_of, vectors_of
from voicemill.corpus.people.turns import label_pieces, turns_of
from voicemill.corpus.records import Clip, Clips
from voicemill.corpus.segment import listen, measure

log = logging.getLogger(__name__)

PIECES_AT_ONCE = 48
PIECE_MARGIN = 0.04
MOMENT_STEP = 80
# Penalties for the background: where it shifts a voiceprint, and where it sets it.
MURKY, TOO_MURKY = 0.6, 1.8
SAME_UNDER_NOISE = 0.8
NOISY_GUEST_SECONDS = 60  # so long a voice, and like no other, is somebody on a poor line


def diarize_batch(
    audio: CleanedAudio,
    batch: str,
    sources: Sequence[Source],
    rttm_files: Mapping[str, Path],
    encoder: SpeakerEncoder,
    settings: SegmentSettings,
    skip: Container[str] = (),
) -> tuple[Clips, Voices]:
    result, voices = Clips(rejected=audio.batches[batch].rejected), Voices()
    digests = {source.name: source.digest for source in sources}
    for recording in audio.batches[batch].recordings:
        if recording.name in skip:
            continue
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
        clips = defaultdict(list)
        for clip in result.clips[first:]:
            clips[clip.voice].append(clip)
        found = [
            Voice(
                batch=batch,
                recording=name,
                digest=digests[name],
                label=label,
                turns=own,
                sound=sound_of(clips[label], audio, encoder) if label in clips else None,
                given=bool(given),
                name=name_in(label) if given else None,
            )
            for label, own in turns.items()
        ]
        if not given:
            _set_aside_murky(found, clips)
        voices.voices += found
        log.info("%s: %d voices in %d candidates", name, len(found), len(result.clips) - first)
    return result, voices


def _labels(pieces: Sequence[Span], read: Reader, encoder: SpeakerEncoder) -> list[str | None]:
    moments = []
    for part in batched(pieces, PIECES_AT_ONCE):
        sounds = (read(max(0, start - PIECE_MARGIN), end + PIECE_MARGIN) for start, end in part)
        moments += encoder.embed([encoder.moments(sound, MOMENT_STEP) for sound in sounds])
    return [None if number is None else str(number + 1) for number in label_pieces(pieces, moments)]


def _set_aside_murky(voices: Sequence[Voice], clips: Mapping[str | None, Sequence[Clip]]) -> None:
    """Speech over music or noise makes clusters of its own, which must not be taken for more people."""
    heard = [(voice, voice.sound) for voice in voices if voice.sound]
    if not heard:
        return
    murk = np.array([np.quantile([background(clip) for clip in clips[own.label]], 0.25) for own, _ in heard])
    clear = murk <= max(MURKY, murk.min() + 0.5)
    vectors = vectors_of([sound for _, sound in heard])
    for index in np.flatnonzero(~clear):
        voice, likeness = heard[index][0], vectors @ vectors[index] * clear
        if likeness.max() >= SAME_UNDER_NOISE:
            voice.sound, voice.spoiled_of = None, heard[likeness.argmax()][0].label
        elif murk[index] > TOO_MURKY or voice.seconds < NOISY_GUEST_SECONDS:
            voice.sound = None
