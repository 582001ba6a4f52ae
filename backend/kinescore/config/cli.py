"""The `kinescore` command. Each subcommand is a module in `commands`, imported only when it is run."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from kinescore_ml.errors import BadInputError

_WITHOUT_DATABASE = ("score", "pose")


def main(arguments: Sequence[str] | None = None) -> int:
    options = vars(_parser().parse_args(arguments))
    command = options.pop("command")
    try:
        if command not in _WITHOUT_DATABASE:
            os.environ["DJANGO_SETTINGS_MODULE"] = "kinescore.config.settings"
            import_module("django").setup()
        import_module(f"kinescore.config.commands.{command}").run(**options)
    except BadInputError as error:
        print(f"kinescore: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="kinescore",
        description="Scores children's movement tests of executive function from video.",
        epilog="KINESCORE_HOME names the data folder.",
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    serve = commands.add_parser("serve", help="run the dashboard and its workers on this computer")
    serve.add_argument("--port", type=int, default=8000)

    commands.add_parser("demo", help="make the study 'demo' from simulated recordings, and score it")

    score = commands.add_parser("score", help="score one video or pose file, with no database")
    score.add_argument("recording", type=Path, metavar="INPUT")
    score.add_argument("--task", required=True, help="such as htks-1 or one-foot-left")
    score.add_argument("--cues", type=Path, metavar="FILE", help="CSV with the columns time_s and cue")
    score.add_argument("--json", action="store_true", dest="as_json", help="print JSON instead of a table")

    pose = commands.add_parser("pose", help="write the child's joints in every frame of a video")
    pose.add_argument("video", type=Path, metavar="VIDEO")
    pose.add_argument("--out", type=Path, required=True, metavar="FILE.npz")

    export = commands.add_parser("export", help="write a study's scores to a file")
    export.add_argument("study", metavar="STUDY")
    export.add_argument("--format", required=True, choices=["csv"])
    export.add_argument("--out", type=Path, required=True, metavar="PATH")
    return parser
