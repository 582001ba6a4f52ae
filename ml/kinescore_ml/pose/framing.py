"""Finding the framing in which the landmark network sees a body best."""

import math
from collections.abc import Iterator, Sequence

from kinescore_ml.pose.body import Body, Look, look_at
from kinescore_ml.pose.networks import Runtime
from kinescore_ml.pose.region import Region

_SETTLED = 0.08
_MAX_LOOKS = 3
_CLEAR = 0.6
_STOOD_UP = 0.74
_POOR = 0.52
_LOST = 0.4
_TURN = math.radians(45)
_STANDING_SIDE = 1.35


def settle(runtime: Runtime, looks: Sequence[Look]) -> list[Body | None]:
    """Look, and look again wherever the body turns out not to be framed as the network expects."""
    bodies: list[Body | None] = [None] * len(looks)
    pending = dict(enumerate(looks))
    for _ in range(_MAX_LOOKS):
        found = zip(pending.items(), look_at(runtime, list(pending.values())), strict=True)
        pending = {}
        for (index, look), body in found:
            if body and _clarity(body) > _clarity(bodies[index]):
                bodies[index] = body
                if look.region.misfit(body.region) > _SETTLED:
                    pending[index] = look._replace(region=body.region)
    return bodies


def follow(runtime: Runtime, looks: Sequence[Look], sizes: Sequence[float]) -> list[Body | None]:
    """Settle on people of known sizes, and try other framings for any who come out unclear."""
    best = settle(runtime, looks)
    retries = [
        (index, look._replace(region=region), needed)
        for index, look in enumerate(looks)
        for region, needed in _other_framings(look.region, sizes[index], _clarity(best[index]))
    ]
    for (index, _, needed), body in zip(retries, settle(runtime, [at[1] for at in retries]), strict=True):
        if _clarity(body) > max(needed, _clarity(best[index])):
            best[index] = body
    return best


def _other_framings(region: Region, size: float, clarity: float) -> Iterator[tuple[Region, float]]:
    """Each with the clarity that it must beat, since changing to and fro for little only adds noise."""
    if clarity < _CLEAR:
        # In a deep bend the trunk points at the floor, and the framing turns over with it. Left to itself,
        # the network then goes on seeing legs as arms after the person has stood up.
        yield Region(region.x, region.y, _STANDING_SIDE * size), _STOOD_UP if clarity > _LOST else clarity
    if 0 <= clarity < _POOR:  # A quick bend may have left the framing behind.
        for turn in (-_TURN, _TURN):
            yield region._replace(angle=region.angle + turn), clarity + 0.08


def _clarity(body: Body | None) -> float:
    return body.clarity if body else -1.0
