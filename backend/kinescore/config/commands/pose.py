"""`kinescore pose`: the child's joints in every frame of a video."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from kinescore.config.commands.terminal import progress_line
from kinescore_ml.errors import BadInputError
from kinescore_ml.pose.estimate import estimate_pose


def run(*, video: Path, out: Path) -> None:
    if out.suffix.lower() != ".npz":
        raise BadInputError(f"The output's name must end in .npz, and {out} doesn't.")
    try:
        # Made first, so that a bad folder is refused at once; moved last, so that no old file is spoilt.
        with TemporaryDirectory(dir=out.parent) as folder, progress_line() as progress:
            pose = estimate_pose(video, progress)
            draft = Path(folder, out.name)
            draft.touch(mode=0o600)
            with draft.open("wb") as file:
                pose.save(file)
            draft.replace(out)
    except OSError as error:
        raise BadInputError(f"Can't write {out}: {error.strerror}.") from error
    print(
        f"Somebody is in view in {pose.seen.sum()} of {len(pose.seen)} frames. {pose.doubt or ''}".strip(),
        file=sys.stderr,
    )
