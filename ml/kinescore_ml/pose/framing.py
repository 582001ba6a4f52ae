"""Finding the framing in which the landmark network sees a body best."""

from collections.abc import Sequence

from kinescore_ml.pose.body import Body, Look, look_at
from kinescore_ml.pose.networks import Runtime
from kinescore_ml.pose.region import Region

_SETTLED = 0.07
_MAX_LOOKS = 3
_CLEAR = 0.55
_CLEARER = 0.15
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


def second_looks(
    runtime: Runtime, looks: Sequence[Look], bodies: Sequence[Body | None], sizes: Sequence[float]
) -> list[Body | None]:
    """Replace each unclear body by a clearer one from an upright framing, if there is one.

    In a deep bend the trunk points at the floor, and the usual framing turns over with it. Left to itself,
    the network then goes on seeing legs as arms after the person has stood up.
    """
    unclear = [index for index, body in enumerate(bodies) if _clarity(body) < _CLEAR]
    upright = [
        Look(looks[index].picture, Region(*looks[index].region[:2], _STANDING_SIDE * sizes[index]))
        for index in unclear
    ]
    best = list(bodies)
    for index, body in zip(unclear, settle(runtime, upright), strict=True):
        if _clarity(body) > _clarity(best[index]) + _CLEARER:
            best[index] = body
    return best


def _clarity(body: Body | None) -> float:
    return body.clarity if body else -1.0
