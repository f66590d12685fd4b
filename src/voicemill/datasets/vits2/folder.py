"""Writing the folder that VITS2 trains from."""

from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import soundfile as sf
import torch
import yaml

from voicemill.config import SplitSettings
from voicemill.corpus.records import Utterance
from voicemill.datasets.ownership import mark_ours
from voicemill.datasets.parts import three_parts
from voicemill.datasets.vits2 import sound
from voicemill.datasets.vits2.phones import text_tokens
from voicemill.datasets.vits2.vocabulary import END, START, UNKNOWN, build_vocabulary, write_vocabulary
from voicemill.errors import VoicemillError, count, some
from voicemill.files import whole, write_text
from voicemill.progress import still, tell
from voicemill.text.phonemes import ESPEAK_VOICE
from voicemill.yaml_files import read_mapping

LISTS = ("train.txt", "val.txt", "test.txt")
# The edges of the buckets in VITS2's training scripts. Clips outside them are skipped without a word.
LEAST_FRAMES, FIRST_BUCKET_FRAMES, MOST_FRAMES = 33, 300, 1000
WAV_HEADER_SAMPLES = 22  # it takes a clip's length from the size of its file
USUAL_MAX_TOKENS = 200


def write_vits2(
    utterances: Sequence[Utterance],
    ids: Mapping[str, int],
    settings: SplitSettings,
    rate: int,
    vocabulary: Sequence[str] | None,
    results: Path,
    folder: Path,
    threads: int = 1,
) -> None:
    mark_ours(folder)
    tokens = {utterance.id: [START, *text_tokens(utterance.spoken), END] for utterance in utterances}
    with whole(folder / "wavs") as draft:
        lengths = _write_sounds(utterances, tokens, rate, results, draft, threads)
        kept = [utterance for utterance in utterances if utterance.id in lengths]
        if len(kept) < len(utterances):
            message = _left_out(len(utterances) - len(kept), rate)
            if len(kept) == len({utterance.speaker for utterance in kept}):
                raise VoicemillError(f"Too few clips remain to hold any out. {message}")
            tell(message)
        parts = three_parts(kept, settings)

    used = Counter(token for utterance in kept for token in tokens[utterance.id])
    vocabulary = vocabulary or build_vocabulary(used)
    write_vocabulary(vocabulary, folder / "vocab.txt")
    numbers = {token: str(number) for number, token in enumerate(vocabulary)}
    if unknown := Counter({token: times for token, times in used.items() if token not in numbers}):
        tell(
            f"vits2.vocabulary lacks {unknown.total()} of the {used.total()} tokens, which became {UNKNOWN}: "
            f"{some((f'{token} ({times})' for token, times in unknown.most_common()), 20)}."
        )

    speakers = {utterance.speaker for utterance in kept}
    # Ids of speakers who left keep their rows in the model, so that a checkpoint still fits.
    n_speakers = max(ids.values()) + 1 if len(speakers) > 1 else 0
    for name, part in zip(LISTS, parts, strict=True):
        lines = []
        for utterance in part:
            speaker = [str(ids[utterance.speaker])] if n_speakers else []
            text = "\t".join(numbers.get(token, numbers[UNKNOWN]) for token in tokens[utterance.id])
            lines.append("|".join([f"wavs/{utterance.id}.wav", *speaker, text]) + "\n")
        write_text(folder / name, "".join(lines))
    longest = max(len(tokens[utterance.id]) for utterance in kept)
    named = {speaker: ids[speaker] for speaker in sorted(speakers, key=ids.__getitem__)}
    write_text(folder / "config.yaml", _config(rate, n_speakers, longest, named))

    if min(lengths[utterance.id] for utterance in parts[0]) > FIRST_BUCKET_FRAMES:
        seconds = FIRST_BUCKET_FRAMES * sound.HOP / rate
        tell(
            f"VITS2's training script fails unless a clip is under {seconds:.1f} s, and none in train.txt "
            "is. Lower segment.max_seconds."
        )
    script = "train_ms.py" if n_speakers else "train.py"
    tell(f"{folder} has {count(len(kept), 'clip')} of {count(len(speakers), 'speaker')}, for {script}.")


def _write_sounds(
    utterances: Sequence[Utterance],
    tokens: Mapping[str, Sequence[str]],
    rate: int,
    results: Path,
    folder: Path,
    threads: int,
) -> dict[str, int]:
    """Write the clips that VITS2 can train on, and give their lengths in frames as it reckons them."""
    folder.mkdir()
    mel = sound.Mel(rate)

    def write(utterance: Utterance) -> int | None:
        pcm = sound.prepare(results / utterance.wav)
        length = (len(pcm) + WAV_HEADER_SAMPLES) // sound.HOP
        # The alignment gives each token a frame or more.
        if length > MOST_FRAMES or len(pcm) // sound.HOP < max(LEAST_FRAMES, len(tokens[utterance.id])):
            return None
        sf.write(folder / f"{utterance.id}.wav", pcm, rate)
        torch.save(mel(pcm), folder / f"{utterance.id}.spec.pt")
        return length

    lengths = {}
    with ThreadPoolExecutor(threads, initializer=torch.set_num_threads, initargs=(1,)) as pool:
        for done, (utterance, length) in enumerate(zip(utterances, pool.map(write, utterances), strict=True)):
            still(f"vits2: {done} of {len(utterances)} clips are done.")
            if length:
                lengths[utterance.id] = length
    return lengths


def _left_out(number: int, rate: int) -> str:
    least, most = (frames * sound.HOP / rate for frames in (LEAST_FRAMES, MOST_FRAMES))
    return (
        f"vits2 leaves out {count(number, 'clip')}: VITS2 trains only on those of {least:.1f} to {most:.1f} "
        f"s with no more tokens than frames. With segment.max_seconds at {int(most)}, none is too long."
    )


def _config(rate: int, n_speakers: int, longest: int, speakers: Mapping[str, int]) -> str:
    config = read_mapping(Path(__file__).with_name("config.yaml"))
    config["data"] |= {
        "training_files": LISTS[0],
        "validation_files": LISTS[1],
        "vocab_file": "vocab.txt",
        "language": ESPEAK_VOICE,
        "sample_rate": rate,
        "n_fft": sound.N_FFT,
        "win_length": sound.WINDOW,
        "hop_length": sound.HOP,
        "n_mels": sound.MELS,
        "n_speakers": n_speakers,
        "max_text_len": max(USUAL_MAX_TOKENS, longest),  # the loader drops longer rows
    }
    if n_speakers:
        # A list, since VITS2 would make attributes of a mapping's keys. It opens this file in the locale's
        # encoding, so names stay escaped.
        config["speakers"] = [{"name": name, "id": number} for name, number in speakers.items()]
    else:
        config["model"] |= {"gin_channels": 0, "speaker_cond_layer": 0}
    header = "# Each export writes this file anew. Make your changes in a copy.\n"
    return header + yaml.safe_dump(config, sort_keys=False, default_flow_style=None)
