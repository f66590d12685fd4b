"""Have the voice say what each speaker says in one real clip, so that the two can be compared."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from voicemill.corpus.inventory import slug
from voicemill.corpus.records import Utterance
from voicemill.files import whole
from voicemill.report.voice import Pair
from voicemill.speech.formats import write_audio
from voicemill.speech.voice import Voice
from voicemill.training.layout import read_rows


def speak_held_out(
    voice: Voice, utterances: Sequence[Utterance], data: Path, folder: Path, results: Path
) -> dict[str, Pair]:
    held_out = {key for key, _ in read_rows(data / "valid" / "text")}
    by_speaker = defaultdict(list)
    for utterance in utterances:
        by_speaker[utterance.speaker].append(utterance)
    pairs = {}
    with whole(folder) as draft:
        for speaker, own in by_speaker.items():
            # A speaker with a single clip has none held out.
            real = min(own, key=lambda utterance: (utterance.id not in held_out, utterance.clip.doubt))
            name = f"{slug(speaker)}.wav"
            write_audio(draft / name, voice.stream(real.clip.text, speaker), voice.sample_rate)
            synthesised = (folder / name).relative_to(results).as_posix()
            pairs[speaker] = Pair(
                text=real.clip.text, real=real.wav, synthesised=synthesised, held_out=real.id in held_out
            )
    return pairs
