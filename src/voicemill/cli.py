"""The `voicemill` command. Each subcommand imports what it needs when it runs, to start quickly."""

import argparse
import sys
from pathlib import Path

from voicemill.errors import VoicemillError
from voicemill.paths import DEFAULT_CONFIG
from voicemill.workflow.launch import become_snakemake


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="voicemill", description="From long, messy recordings to a multi-speaker text-to-speech voice."
    )
    commands = parser.add_subparsers(metavar="COMMAND", required=True)

    commands.add_parser("init", help="write a commented config.yaml here").set_defaults(action=_init)

    commands.add_parser(
        "run", help="run the workflow here; takes a target such as report or vits2, and Snakemake's arguments"
    )

    redo = commands.add_parser("redo", help="rebuild one speaker's segments and what depends on them")
    redo.add_argument("speaker")
    redo.add_argument("arguments", nargs=argparse.REMAINDER, help="for Snakemake")
    redo.set_defaults(action=_redo)

    say = commands.add_parser("say", help="speak a text into a WAV file")
    say.add_argument("text")
    say.add_argument("--voice", type=Path, default=Path("results/voice"), help="default: %(default)s")
    say.add_argument("--speaker", required=True, help="a name, or else an id")
    say.add_argument("-o", "--output", type=Path, required=True, metavar="FILE")
    say.set_defaults(action=_say)

    normalize = commands.add_parser("normalize", help="print each line of stdin as the words that are spoken")
    normalize.add_argument("--voice", type=Path, help="use this voice's pronunciations and text settings")
    normalize.set_defaults(action=_normalize)

    demo = commands.add_parser("demo", help="run on a generated example, in ./voicemill-demo")
    demo.set_defaults(action=_demo)
    return parser


def main() -> None:
    try:
        if sys.argv[1:2] == ["run"]:  # Snakemake has its own parser, to which even --help belongs
            _run(sys.argv[2:])
        args = _parser().parse_args()
        args.action(args)
    except VoicemillError as error:
        sys.exit(f"Error: {error}")
    except BrokenPipeError:
        sys.exit(1)
    except OSError as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def _init(args: argparse.Namespace) -> None:
    config = Path("config.yaml")
    if config.exists():
        raise VoicemillError(f"{config} is already there, and stays as it is.")
    config.write_bytes(DEFAULT_CONFIG.read_bytes())
    print(f"Wrote {config}. Put each speaker's files in recordings/<speaker>/, then: voicemill run report")


def _run(arguments: list[str]) -> None:
    if any(argument.startswith(("--config", "-C")) for argument in arguments):
        from voicemill.workflow.arguments import read_arguments

        read_arguments(arguments)
    become_snakemake(arguments)


def _redo(args: argparse.Namespace) -> None:
    from voicemill.workflow.arguments import redo_arguments

    become_snakemake(redo_arguments(args.speaker, args.arguments))


def _say(args: argparse.Namespace) -> None:
    from voicemill.speech.voice import Voice
    from voicemill.speech.wav_file import write_wav

    if args.output.suffix.lower() != ".wav":
        raise VoicemillError(f"The output is a WAV file, so its name must end in .wav, unlike {args.output}.")
    voice = Voice.load(args.voice)
    write_wav(args.output, voice.stream(args.text, args.speaker), voice.sample_rate)


def _normalize(args: argparse.Namespace) -> None:
    from voicemill.normalize_command import print_words

    print_words(args.voice)


def _demo(args: argparse.Namespace) -> None:
    from voicemill.demo.run import run_demo

    run_demo(Path("voicemill-demo"))
