"""The arguments of `voicemill say` and `voicemill serve`. Nothing here is slow to import."""

from argparse import SUPPRESS, ArgumentParser
from pathlib import Path

DEFAULT = " (default: %(default)s)"


def _voice(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--voice",
        dest="folder",
        metavar="DIR",
        type=Path,
        default="results/voice",
        help="a voice folder" + DEFAULT,
    )


def say_arguments(parser: ArgumentParser) -> ArgumentParser:
    add = parser.add_argument
    add("words", nargs="*", metavar="TEXT", help="without it or --file, stdin is spoken as it arrives")
    add("-f", "--file", type=Path, help="speak this text file")
    _voice(parser)
    add("--speaker", required=True, help="a name, or else an id")
    add("-o", "--output", type=Path, metavar="FILE", help="its ending gives the format (default: stdout)")
    add("--format", dest="format_name", metavar="NAME", help="wav (for stdout), mp3, opus, flac, aac or pcm")
    add("--speed", type=float, default=SUPPRESS, help="from 0.25 to 4 (default: 1)")
    add("--pause", type=float, default=SUPPRESS, help="seconds between sentences (default: 0.2)")
    add("--seed", type=int, default=SUPPRESS, help="another number gives another take (default: 0)")
    return parser


def serve_arguments(parser: ArgumentParser) -> ArgumentParser:
    add = parser.add_argument
    _voice(parser)
    add("--host", default="127.0.0.1", help="any but loopback needs VOICEMILL_API_KEY set" + DEFAULT)
    add("--port", type=int, default=8000, help="0 takes a free one" + DEFAULT)
    add("--allow-origin", dest="origins", metavar="URL", action="append", default=[], help="let its pages in")
    add("--max-characters", type=int, default=10_000, metavar="N", help="in one request" + DEFAULT)
    add("--max-requests", type=int, default=32, metavar="N", help="being spoken or waiting" + DEFAULT)
    return parser
