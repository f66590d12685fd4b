"""VITS2's table of tokens: a list in the order of their ids."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from voicemill.datasets.vits2.phones import SPACE, english_tokens
from voicemill.errors import VoicemillError
from voicemill.files import write_text
from voicemill.text_files import read_user_text

UNKNOWN, START, END = "<unk>", "<bos>", "<eos>"
SPECIALS = ["<pad>", UNKNOWN, START, END, SPACE, "<laugh>"]


def build_vocabulary(used: Iterable[str]) -> list[str]:
    """English comes first, so its ids are the same for every corpus."""
    fixed = SPECIALS + english_tokens()
    return fixed + sorted(set(used) - set(fixed))


def read_vocabulary(path: Path) -> list[str]:
    """VITS2 numbers the tokens by line and ignores the stated ids, so the two have to agree."""
    tokens: dict[str, None] = {}
    for number, line in enumerate(read_user_text(path).splitlines(), 1):
        if not (fields := line.split()):
            continue
        if fields[1:] != [str(len(tokens))]:
            raise VoicemillError(
                f"{path}, line {number}, should be a token, a tab and the id {len(tokens)}. "
                "The ids in vits2.vocabulary must count up from 0."
            )
        if fields[0] in tokens:
            raise VoicemillError(f"{path}, line {number}: the token {fields[0]} stands twice. Remove one.")
        tokens[fields[0]] = None
    if list(tokens)[: len(SPECIALS)] != SPECIALS:
        raise VoicemillError(f"{path} must begin with {' '.join(SPECIALS)}, as VITS2's own vocab.txt does.")
    return list(tokens)


def write_vocabulary(tokens: Sequence[str], path: Path) -> None:
    write_text(path, "".join(f"{token}\t{number}\n" for number, token in enumerate(tokens)))
