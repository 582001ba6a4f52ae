"""`kinescore tasks`: what can be scored, and the form that a site would start its own from."""

from kinescore_ml.tasks import all_tasks, form_text


def run(*, task: str | None) -> None:
    if task:
        print(form_text(task), end="")
        return
    for declared in all_tasks().values():
        print(f"{declared.name:<25} {declared.view + ' view':<11} {declared.title}")
