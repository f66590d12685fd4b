"""The files of the ESPnet data folder. Paths in wav.scp are relative to the results folder."""

from dataclasses import dataclass
from pathlib import Path

from voicemill.files import file_digest

HOP = 256  # samples in a frame
PARTS = ("train", "valid")
KEYED_FILES = ("wav.scp", "text", "token_ids", "utt2spk", "utt2sid", "speech_shape", "text_shape")
TOKEN_LIST = "tokens.txt"
DATA_FILES = [TOKEN_LIST, *(f"{part}/{name}" for part in PARTS for name in (*KEYED_FILES, "spk2utt"))]


def read_rows(path: Path) -> list[tuple[str, str]]:
    """The key and the value of each line."""
    lines = (line.split(maxsplit=1) for line in path.read_text("utf-8").split("\n"))
    return [(fields[0], "".join(fields[1:]).strip()) for fields in lines if fields]


def read_tokens(data: Path) -> list[str]:
    return (data / TOKEN_LIST).read_text("utf-8").removesuffix("\n").split("\n")


@dataclass(frozen=True)
class Clip:
    """One key's rows, joined."""

    key: str
    part: str
    wav: Path
    audio: str  # a digest of that file
    text: str
    token_ids: str
    speaker: int
    samples: int


def read_clips(data: Path, results: Path) -> list[Clip]:
    clips = []
    for part in PARTS:
        names = ("wav.scp", "text", "token_ids", "utt2sid", "speech_shape")
        wavs, texts, tokens, ids, samples = (dict(read_rows(data / part / name)) for name in names)
        for key, wav in wavs.items():
            audio = file_digest(results / wav)
            clips.append(
                Clip(key, part, Path(wav), audio, texts[key], tokens[key], int(ids[key]), int(samples[key]))
            )
    return clips
