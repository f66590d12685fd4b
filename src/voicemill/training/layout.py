"""The files of the ESPnet data folder. Paths in wav.scp are relative to the results folder."""

from pathlib import Path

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
