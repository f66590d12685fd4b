"""The `voicemill` command. Each subcommand imports what it needs when it runs, to start quickly."""

import argparse
import contextlib
import re
import sys
from pathlib import Path
from typing import Any

from voicemill.drafts import NO_ROOM
from voicemill.errors import VoicemillError
from voicemill.paths import DEFAULT_CONFIG
from voicemill.speech.arguments import say_arguments, serve_arguments
from voicemill.workflow.launch import TARGETS, become_snakemake
from voicemill.workflow.room import no_room, require_some_room

RUN_ARGUMENTS = """\
Any of Snakemake's arguments can follow the target (`snakemake --help` has them all), such as:
  -n                            only show what would run
  --cores 4                     use so many cores, not all
  --configfile other.yaml       lay these settings over ./config.yaml
  --config 'select={count: 3}'  change a setting for this run
  --profile vast, or slurm      train on a rented GPU, or on a cluster
  --verbose                     show all that Snakemake says"""


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="voicemill", description="From long, messy recordings to a multi-speaker text-to-speech voice."
    )
    commands = parser.add_subparsers(metavar="COMMAND", required=True)

    commands.add_parser("init", help="write a commented config.yaml here").set_defaults(action=_init)

    commands.add_parser(
        "run",
        help="run the workflow here; takes a target such as report or vits2, and Snakemake's arguments",
        usage="voicemill run [TARGET] [ARGUMENT ...]",
        description="\n".join(["targets:", *(f"  {name:12} {text}" for name, text in TARGETS.items())]),
        epilog=RUN_ARGUMENTS,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )

    redo = commands.add_parser("redo", help="rebuild one speaker's segments and what depends on them")
    redo.add_argument("speaker", help="the name of a speaker's folder, or of a found speaker")
    redo.add_argument("arguments", nargs=argparse.REMAINDER, help="a target and arguments, as for run")
    redo.set_defaults(action=_redo)

    tidy = commands.add_parser(
        "tidy",
        help="free the disk space of intermediates; the corpus and the voice stay",
        epilog="It also takes --configfile, --config and --directory, as run does.",
    )
    tidy.add_argument("-n", "--dry-run", action="store_true", help="only say how much would be freed")
    tidy.add_argument("--undo", action="store_true", help="bring back the sound that the report plays")
    tidy.set_defaults(action=_tidy)

    say_arguments(commands.add_parser("say", help="speak a text, to a file or stdout")).set_defaults(
        action=_say
    )
    serve_arguments(commands.add_parser("serve", help="speak over HTTP")).set_defaults(action=_serve)

    normalize = commands.add_parser("normalize", help="print each line of stdin as the words that are spoken")
    normalize.add_argument("--voice", type=Path, help="use this voice's pronunciations and text settings")
    normalize.set_defaults(action=_normalize)

    check = commands.add_parser("check", help="check that training works on this machine's GPU, or CPU")
    check.set_defaults(action=_check)

    vast = commands.add_parser("vast", help="see or end this project's instances on Vast.ai")
    vast.add_argument("verb", choices=["status", "destroy"])
    vast.add_argument("arguments", nargs=argparse.REMAINDER, help="--configfile, --config or --directory")
    vast.set_defaults(action=_vast)

    demo = commands.add_parser("demo", help="run on a generated example, in ./voicemill-demo")
    demo.set_defaults(action=_demo)
    return parser


def main() -> None:
    try:
        if sys.argv[1:2] == ["run"] and {"-h", "--help"}.isdisjoint(sys.argv):  # Snakemake parses the rest
            _run(sys.argv[2:])
        if sys.argv[1:2] == ["redo"] and re.match(r"-(?!(h|-help|-)$)", "".join(sys.argv[2:3])):
            from voicemill.workflow.arguments import speaker_first

            sys.argv[2:] = speaker_first(sys.argv[2:])
        if sys.argv[1:2] == ["tidy"]:  # argparse's REMAINDER cannot begin with an option
            args, rest = _parser().parse_known_args()
            args.arguments = rest
        else:
            args = _parser().parse_args()
        args.action(args)
    except VoicemillError as error:
        sys.exit(f"Error: {error}")
    except ModuleNotFoundError as error:
        sys.exit(f"Error: {error}. This command needs the full install, with all its dependencies.")
    except BrokenPipeError:
        sys.exit(1)
    except OSError as error:
        sys.exit(f"Error: {no_room(error.filename or '.', error.errno) if error.errno in NO_ROOM else error}")
    except KeyboardInterrupt:
        sys.exit(130)


def _init(args: argparse.Namespace) -> None:
    config = Path("config.yaml")
    if config.exists():
        raise VoicemillError(f"{config} is already there, and stays as it is.")
    config.write_bytes(DEFAULT_CONFIG.read_bytes())
    print(
        f"Wrote {config}. Put each speaker's files in recordings/<speaker>/, and any episodes with several "
        "people in recordings/ itself. Then: voicemill run report"
    )


def _run(arguments: list[str]) -> None:
    if any(argument.startswith(("--config", "-C")) for argument in arguments):
        from voicemill.workflow.arguments import read_arguments

        read_arguments(arguments)
    if not any(argument.startswith(("--dir", "-d")) for argument in arguments):
        require_some_room(Path.cwd())
    become_snakemake(arguments)


def _redo(args: argparse.Namespace) -> None:
    from voicemill.workflow.arguments import redo_arguments

    become_snakemake(redo_arguments(args.speaker, args.arguments))


def _tidy(args: argparse.Namespace) -> None:
    from voicemill.workflow.arguments import read_arguments
    from voicemill.workflow.tidy import tidy, untidy

    given, settings = read_arguments(args.arguments)
    if given.targets or (args.undo and args.dry_run):
        raise VoicemillError("tidy takes no speaker or target, and --undo has no dry run.")
    with contextlib.chdir(given.directory or "."):
        print(untidy(settings) if args.undo else tidy(settings.results, args.dry_run))


def _options(args: argparse.Namespace) -> dict[str, Any]:
    return {name: value for name, value in vars(args).items() if name != "action"}


def _say(args: argparse.Namespace) -> None:
    from voicemill.speech.say import say

    say(**_options(args))


def _serve(args: argparse.Namespace) -> None:
    from voicemill.speech.service.server import serve

    serve(**_options(args))


def _normalize(args: argparse.Namespace) -> None:
    from voicemill.normalize_command import print_words

    print_words(args.voice)


def _check(args: argparse.Namespace) -> None:
    from voicemill.training.rehearsal import rehearse

    for line in rehearse():
        print(line, flush=True)


def _vast(args: argparse.Namespace) -> None:
    from voicemill.remote import commands
    from voicemill.workflow.arguments import read_arguments

    given, settings = read_arguments(args.arguments)
    getattr(commands, args.verb)(Path(given.directory or ".", settings.results), settings.vast)


def _demo(args: argparse.Namespace) -> None:
    from voicemill.demo.run import run_demo

    run_demo(Path("voicemill-demo"))
