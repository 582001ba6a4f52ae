"""The hearing job: listens to a view's sound track, once, whatever the task."""

from pathlib import Path

from kinescore.inference.lease import Lease
from kinescore.inference.services import queue_scoring
from kinescore_ml.speech import Hearing
from kinescore_ml.types import Progress


def hear_view(lease: Lease) -> None:
    view = lease.view
    hearing = listen(lease, Path(view.original.path))
    with lease.storing(view, "hearing.npz", hearing.save) as name, lease.finishing():
        view.hearing = name
        view.save(update_fields=["hearing"])
        queue_scoring(view.recording)


def listen(lease: Lease, video: Path) -> Hearing:
    # Imported here, so that only a process that listens loads the networks' runtime.
    from kinescore_ml.speech.listening import hear

    def reporting(step: str) -> Progress:
        def report(share: float) -> None:
            lease.begin(step)
            lease.report(share)

        return report

    listening = reporting("Listening for the cues")
    listening(0)
    return hear(video, listening, reporting("Downloading the speech model (only once)"))
