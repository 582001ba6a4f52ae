"""Tables for the report."""

from collections.abc import Iterable, Sequence


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    lines = (header, ["---"] * len(header), *rows)
    return "\n".join(f"| {' | '.join(map(str, cells))} |" for cells in lines)


def ratio(outcomes: Sequence[bool]) -> str:
    return (
        f"{100 * sum(outcomes) / len(outcomes):.1f} % ({sum(outcomes)}/{len(outcomes)})" if outcomes else ""
    )
