"""Write one speaker's clips as WAV files."""

from collections.abc import Sequence
from pathlib import Path

import soundfile as sf

from voicemill.audio.levels import guard_peak
from voicemill.corpus.cleaned_audio import CleanedAudio
from voicemill.corpus.inventory import slug
from voicemill.corpus.records import Clip, Utterance, Utterances
from voicemill.files import digest, file_digest, whole


def dump_wavs(
    speaker: str, clips: Sequence[Clip], audio: CleanedAudio, folder: Path, results: Path
) -> Utterances:
    utterances = []
    with whole(folder) as draft:
        draft.mkdir()
        for clip in clips:
            # The id says where the clip comes from, so it stays the same when other clips come and go.
            key = f"{slug(speaker)}_{digest(clip.recording)[:10]}_{round(clip.start * 1000):08}"
            samples, file = guard_peak(audio.read(clip)), draft / f"{key}.wav"
            sf.write(file, samples, audio.rate(clip.batch), "PCM_16")
            wav = (folder / file.name).relative_to(results).as_posix()
            utterances.append(
                Utterance(
                    id=key,
                    speaker=speaker,
                    wav=wav,
                    samples=len(samples),
                    digest=file_digest(file),
                    clip=clip,
                )
            )
    return Utterances(utterances=utterances)
