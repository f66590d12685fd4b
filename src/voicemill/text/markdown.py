"""A sentence without its inline Markdown."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

from voicemill.text.rules import Rule, rewrite, table

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_TEX = table(
    r"times cdot = ×; div = ÷; pm = ±; approx = ≈; le leq = ≤; ge geq = ≥; ne neq = ≠; sqrt = √; pi = π"
)
_TAG = re.compile(
    r"(?i)<!--|</?(?:[abipsu]|strong|em|code|pre|kbd|su[bp]|span|div|img|mark|small|del|ins|details|summary"
    r"|[ou]l|h[1-6r]|table|t[dhr]|blockquote|(br|li))(?:\s*/?>|\s+[\w-]+=)"
)
_FOOTNOTE = r"\[\^\w+\]:?|\[[0-9]{1,2}\]|【[^【】]*】"
_BEFORE_PARSING: list[Rule] = [
    (r"^\[[^\]]+\]: <?(?:https?:|www\.|[/#]).*", ""),  # where a link by reference leads
    (r"(?<![\w\]])(\[[^][0-9][^][]*\])\[[^][]*\]", r"\1()"),  # a link by reference
    (r"(?<=[0-9)])\*(?=[0-9(])", " * "),  # 2*3*4 holds no emphasis
    (r"\$\$|\\[][]", " "),
    (r"\\[()]", ""),
    (r"(?<!\w)\$(?![ 0-9])([^$]{1,80})(?<! )\$(?!\w)", r"\1"),
    (r"\\frac\{([^{}]*)\}\{([^{}]*)\}", r"\1 over \2"),
    (r"\\([a-z]+)\b(?!\\)", lambda match: _TEX.get(match[1])),
    (r"\\(?:text|math)[a-z]*(?=\{)|\\(?:left|right)(?=[()])", ""),
    (r"\| *[✅✔✓☑]\ufe0f? *(?=\|)", "| yes "),
    (r"\| *[❌✖✗✘]\ufe0f? *(?=\|)", "| no "),
]


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # slow to import, and many replies have no use for it

    parser = MarkdownIt().enable("strikethrough")
    parser.parseInline("*a*")  # its first use sets up its rules, which two threads must not do at once
    return parser


def plain_text(sentence: str) -> str:
    if not re.search(r"[][*_`~<\\|【]|&#?\w+;|\$(?![0-9])", sentence):
        return sentence
    tokens = _parser().parseInline(rewrite(sentence, _BEFORE_PARSING))
    return "".join(_read(tokens[0].children or []))


def _read(tokens: Sequence["Token"]) -> Iterator[str]:
    struck = 0
    for token in tokens:
        struck += {"s_open": 1, "s_close": -1}.get(token.type, 0)
        if struck:
            continue
        if token.type == "image":
            yield from _read(token.children or [])
        elif token.type == "html_inline" and (tag := _TAG.match(token.content)):
            yield ", " if tag[1] else ""
        elif token.type == "html_inline":  # a placeholder, such as <your name>
            yield f" {token.content.strip('</>')} "
        elif token.type == "code_inline":
            yield re.sub(r"(?<!\S)-(?=[A-Za-z])", "dash ", token.content.replace("()", ""))
        else:
            # Emphasis that runs over several sentences has lost its other half.
            yield re.sub(rf"\*\*+|{_FOOTNOTE}", "", token.content)
