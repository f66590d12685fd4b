"""Addresses on the web, email addresses, and the names of files."""

import re

from voicemill.text.rules import Match, Rule

_MARKS = {".": "dot", "/": "slash", "\\": "backslash", "@": "at", "-": "dash", "_": "underscore", "+": "plus"}
_MARKS |= {":": "colon", "~": "tilde"}
_LONGEST_PATH = 40  # characters; nobody reads out a longer one, or could note it down
_HOST = r"[^\W_][\w-]*(?:\.[\w-]+)*"
_PATH = r"(?:[/?#](?:[^\s<>\"()]|\([^\s()]*\))*(?<![.,;:!?'\]*]))?"
# A capitalised last part is more often a lost space, as in "done.It".
_LAST_PART = r"(?:[a-z][a-z0-9]*|COM|ORG|NET|PDF|TXT|JPG|PNG|JS)"
_LETTERS = "www|io|ai|uk|eu|de|fr|ca|au|ly|py|edu|api|usr|etc|ini"  # eSpeak would make words of these


def _say(address: str) -> str:
    words = []
    for part in re.findall(r"[^\W\d_]+|\d+|.", address):
        if re.fullmatch(_LETTERS, part.lower()):
            words.append(".".join(part.upper()))
        elif part.isdecimal():
            is_said_whole = re.fullmatch(r"..?|(?:19|20)..|.000|8080", part)  # years and ports
            words.append(part if is_said_whole else " ".join(part))
        elif part.isalpha() or part in _MARKS:
            words.append(_MARKS.get(part, part))
    return " ".join(words)


def _link(match: Match) -> str:
    path = re.split("[?#]", match["path"])[0].rstrip("/")
    return _say(match["host"] + (path if len(path) <= _LONGEST_PATH else ""))


def _dotted(match: Match) -> str | None:
    is_abbreviation = re.fullmatch(r"(?:[0-9:.-]*|[A-Za-z]{1,2}\.)(?:[A-Za-z]\.)*[A-Za-z]", match["host"])
    is_amount = re.fullmatch(r"[0-9.-]+\.x|(?:sq|fl|cu)\.\w+", match["host"])
    return None if is_abbreviation or is_amount else _link(match)


RULES: list[Rule] = [
    (r"\bfile://(?=/)", ""),
    (
        rf"(?i)\b(?:https?|s?ftp|wss?)://(?:[^\s/@]{{1,80}}@)?(?P<host>{_HOST}(?::[0-9]+)?)(?P<path>{_PATH})",
        _link,
    ),
    (rf"(?<![\w.+-])(?:mailto:)?([\w.+-]+@{_HOST}\.[A-Za-z]{{2,}})", lambda match: _say(match[1])),
    (r"(?<![^\s(\"'])(?:(?:~|\.\.?)?/[A-Za-z.]|[A-Z]:\\)[\w./\\-]*\w", lambda match: _say(match[0])),
    (rf"(?<![\w.-])(?P<host>{_HOST}\.{_LAST_PART}(?::[0-9]+)?|localhost:[0-9]+)\b(?P<path>{_PATH})", _dotted),
    (r"(?<![^\s(\"'])\.(?=[A-Za-z]{2})", "dot "),
]
