"""The hearing job: listens to a view's sound track, once, whatever the task."""

from pathlib import Path

from kinescore.inference.lease import Lease
from kinescore.inference.services import queue_scoring
from kinescore_ml.types import Progress


def hear_view(lease: Lease) -> None:
    # Imported here, so that only a process that listens loads the networks' runtime.
    from kinescore_ml.speech.listening import hear

    def reporting(step: str) -> Progress:
        def report(share: float) -> None:
            lease.begin(step)
            lease.report(share)

        return report

    view, listening = lease.view, reporting("Listening for the cues")
    listening(0)
    hearing = hear(Path(view.original.path), listening, reporting("Downloading the speech model (only once)"))
    with lease.storing(view, "hearing.npz", hearing.save) as name, lease.finishing():
        view.hearing = name
        view.save(update_fields=["hearing"])
        queue_scoring(view.recording)
