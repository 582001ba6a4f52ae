"""`kinescore export`: a study's scores as a file."""

from pathlib import Path

from kinescore.config.startup import prepare_data
from kinescore.reports.csv_export import scores_csv
from kinescore.studies.models import Study
from kinescore_ml.errors import BadInputError

WRITERS = {"csv": scores_csv}


def run(*, study: str, format: str, out: Path) -> None:  # noqa: A002  # Named after the option.
    prepare_data()
    chunks = WRITERS[format](_find_study(study))
    try:
        with out.open("wb") as file:
            file.writelines(chunks)
    except OSError as error:
        raise BadInputError(f"{out} can't be written: {error.strerror}.") from error


def _find_study(slug: str) -> Study:
    try:
        return Study.objects.get(slug=slug)
    except Study.DoesNotExist:
        slugs = ", ".join(Study.objects.order_by("slug").values_list("slug", flat=True))
        known = f"The studies are: {slugs}." if slugs else "This data folder has no studies."
        raise BadInputError(f"There is no study “{slug}”. {known}") from None
