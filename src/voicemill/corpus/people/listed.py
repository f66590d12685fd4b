"""The voices in a recording that several speakers' rows share. The manifest has said who speaks when."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from voicemill.audio.voiceprint import SpeakerEncoder
from voicemill.corpus.cleaned_audio import CleanedAudio
from voicemill.corpus.inventory import Source
from voicemill.corpus.layouts.listing import ReadyClip
from voicemill.corpus.people.records import Voice
from voicemill.corpus.people.sounds import sound_of
from voicemill.corpus.records import Clip


def listed_voices(
    audio: CleanedAudio,
    batch: str,
    sources: Sequence[Source],
    ready: Mapping[str, Sequence[ReadyClip]],
    clips: Sequence[Clip],
    encoder: SpeakerEncoder,
) -> Iterator[Voice]:
    by_part = defaultdict(list)
    for clip in clips:
        by_part[clip.part].append(clip)
    for source in sources:
        if source.name not in audio.lengths:  # it could not be decoded
            continue
        turns = defaultdict(list)
        for own in ready.get(source.name, ()):
            turns[own.speaker or ""].append(
                (own.start, own.end or max(own.start, audio.lengths[source.name]))
            )
        for speaker, spans in sorted(turns.items()):
            heard = by_part[source.name, speaker]
            yield Voice(
                batch=batch,
                recording=source.name,
                digest=source.digest,
                label=speaker,
                turns=spans,
                sound=sound_of(heard, audio, encoder) if heard else None,
                given=True,
                name=speaker,
            )
