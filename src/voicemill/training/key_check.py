"""The key check: faults in the data folder that would otherwise show only after paying for a GPU."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import soundfile as sf

from voicemill.errors import VoicemillError, some
from voicemill.training.layout import HOP, KEYED_FILES, PARTS, read_rows, read_tokens

Fault = tuple[str, str, str]  # file, what is wrong, key


def check_keys(data: Path, results: Path, recipe: Mapping[str, Any], rate: int) -> str:
    """Raise an error that names each file and the keys at fault, or say what was checked."""
    faults = defaultdict(list)
    model = recipe["tts_conf"]
    rates = {"sampling_rate": model["sampling_rate"], "fs": model.get("mel_loss_params", {}).get("fs", rate)}
    for key, found in rates.items():
        if found != rate:
            faults["the recipe", f"a sample rate other than {rate} Hz"].append(f"{key} ({found})")
    hop = recipe.get("feats_extract_conf", {}).get("hop_length", HOP)
    for part in PARTS:
        for file, what, key in _faults(data / part, results, rate, hop, len(read_tokens(data))):
            faults[str(data / part / file), what].append(key)
    if faults:
        lines = "\n".join(f"  {file}: {what}: {some(keys)}" for (file, what), keys in faults.items())
        raise VoicemillError(
            f"The key check failed:\n{lines}\nTo write the data anew, run again with --forcerun dump."
        )
    return "".join(
        f"{part}: {len(read_rows(data / part / 'wav.scp'))} utterances are sound\n" for part in PARTS
    )


def _faults(folder: Path, results: Path, rate: int, hop: int, vocabulary: int) -> Iterator[Fault]:
    tables = {}
    for file in KEYED_FILES:
        rows = read_rows(folder / file)
        tables[file] = dict(rows)
        yield from (
            (file, "keys stand twice", key) for key, n in Counter(key for key, _ in rows).items() if n > 1
        )
    votes = Counter(key for table in tables.values() for key in table)
    if not votes:
        yield "wav.scp", "no utterances", "the file is empty"
    for key, holders in sorted(votes.items()):
        if holders == len(tables):
            row = {file: table[key] for file, table in tables.items()}
            yield from ((file, what, key) for file, what in _row_faults(row, results, rate, hop, vocabulary))
        elif holders > len(tables) / 2:
            yield from ((file, "keys are missing", key) for file, table in tables.items() if key not in table)
        else:
            yield from (
                (file, "keys that other files lack", key) for file, table in tables.items() if key in table
            )


def _row_faults(
    row: Mapping[str, str], results: Path, rate: int, hop: int, vocabulary: int
) -> Iterator[tuple[str, str]]:
    tokens = row["token_ids"].split()
    if not row["text"] or "<NO_TEXT>" in row["text"]:
        yield "text", "empty or <NO_TEXT> text"
    if not tokens or not all(token.isdecimal() and int(token) < vocabulary for token in tokens):
        yield "token_ids", "no tokens, or ids that the token list lacks"
    if row["text_shape"] != str(len(tokens)):
        yield "text_shape", "not the number of tokens"
    if not row["utt2sid"].isdecimal():
        yield "utt2sid", "not a speaker id"
    try:
        audio = sf.info(results / row["wav.scp"])
    except sf.LibsndfileError:
        yield "wav.scp", "audio that is missing or unreadable"
        return
    if audio.format != "WAV" or not audio.subtype.startswith("PCM") or audio.channels != 1:
        yield "wav.scp", "audio that is not mono PCM WAV"
    if audio.samplerate != rate:
        yield "wav.scp", f"a sample rate other than {rate} Hz"
    if row["speech_shape"] != str(audio.frames):
        yield "speech_shape", "not the number of samples"
    if len(tokens) > audio.frames // hop:
        yield "token_ids", "more tokens than frames"
