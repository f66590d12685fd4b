"""Rewriting text by a list of patterns, each with what to say for it."""

import re
from collections.abc import Callable, Iterable
from functools import cache, partial

type Match = re.Match[str]
# Patterns are compiled at first use, which keeps the import quick.
# A function that returns None leaves its match for later rules.
type Rule = tuple[str, str | Callable[[Match], str | None]]

_CONTEXT = 40  # characters


def rewrite(text: str, rules: Iterable[Rule]) -> str:
    for rule in rules:
        text = _compiled(rule)(text)
    return text


@cache
def _compiled(rule: Rule) -> Callable[[str], str]:
    pattern, say = rule
    return partial(re.compile(pattern).sub, say if isinstance(say, str) else _apart(say))


def _apart(say: Callable[[Match], str | None]) -> Callable[[Match], str]:
    """Keeps the words apart from letters and numbers beside them, as in "mp3"."""

    def replace(match: Match) -> str:
        if (words := say(match)) is None:
            return match[0]
        text, (start, end) = match.string, match.span()
        left = " " if text[start - 1 : start].isalnum() and words[:1].isalnum() else ""
        right = " " if text[end : end + 1].isalnum() and words[-1:].isalnum() else ""
        return left + words + right

    return replace


def follows(match: Match, pattern: str) -> bool:
    """Whether the text just before the match fits the pattern."""
    return bool(re.search(f"(?:{pattern})$", match.string[max(0, match.start() - _CONTEXT) : match.start()]))


def precedes(match: Match, pattern: str) -> bool:
    """Whether the text just after the match fits the pattern."""
    return bool(re.match(pattern, match.string[match.end() : match.end() + _CONTEXT]))


def any_of(words: Iterable[str]) -> str:
    """A pattern that tries the longest first."""
    return f"(?:{'|'.join(map(re.escape, sorted(words, key=len, reverse=True)))})"


def table(rows: str) -> dict[str, str]:
    """From rows such as "lb lbs = pound; oz = ounce", each written form with its reading."""
    pairs = (row.split("=") for row in re.split(r"[;\n]", rows) if row.strip())
    return {written: said.strip() for forms, said in pairs for written in forms.split()}
