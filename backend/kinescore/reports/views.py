from uuid import UUID

from django.http import HttpRequest, StreamingHttpResponse
from django.views.decorators.http import require_GET

from kinescore.accounts.selectors import user_of
from kinescore.core.streaming import one_at_a_time
from kinescore.reports.csv_export import scores_csv
from kinescore.studies.access import Right, find_study


@require_GET
def download_scores(request: HttpRequest, pk: UUID) -> StreamingHttpResponse:
    study = find_study(user_of(request), pk, Right.EXPORT)
    return StreamingHttpResponse(
        one_at_a_time(scores_csv(study)),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": f'attachment; filename="{study.slug}-scores.csv"'},
    )
