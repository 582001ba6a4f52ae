"""What sensors, marker sets and animation rigs call the parts of a body."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from kinescore_ml.types import Floats

SIDES = ("left", "right")

# For each part, the ways to find it, best first. `a+b` is the middle of two points. A point serves the
# first part that takes it: a rig's `Foot` is its ankle, but beside Kinect's `Ankle` it is the toes.
_PAIRED = {
    "shoulder": "sjc upperarm uparm arm shldr shoulder",
    "acromion": "sho saj sae sat acr acromion acromium ac shouldertop",
    "elbow": "ejc elbow hle+hme elb+melb lelbow+melbow elbowout+elbowin forearm lowerarm lowarm "
    "hle elb lelbow elbowout",
    "wrist": "wjc wrist wra+wrb rsp+uhe rsp+usp lwrist+mwrist wristout+wristin wristlat+wristmed hand",
    "index": "index hm2 fin handindex1",
    "pinky": "pinky hm5 handpinky1",
    "thumb": "thumbend handthumb3 thumb",
    "hand": "handtip hand handmiddle1 handout",
    "hip": "hjc hip upleg upperleg thigh",
    "front_of_pelvis": "asi asis ias waistfront fwt",
    "back_of_pelvis": "psi psis ips waistback bwt",
    "trochanter": "ftc gtr gt troc",
    "knee": "kjc knee+mknee fle+fme kne+mkne kne+knm kneelat+kneemed kneeout+kneein knee leg lowerleg lowleg "
    "shin calf",
    "outer_knee": "fle kne kneelat kneeout",
    "ankle": "ajc ankle+mankle fal+tam ank+mank ank+med anklelat+anklemed ankleout+anklein ankle foot",
    "outer_ankle": "fal ank anklelat ankleout",
    "heel": "heel hee fcc calc heelback",
    "foot_index": "footindex bigtoe toetip toebaseend toeend toesend toe toes toebase fm2 fm1+fm5 fm1 "
    "forefoot2 footend foot",
    "ear": "ear",
    "eye": "eye",
    "eye_inner": "eyeinner",
    "eye_outer": "eyeouter",
    "mouth": "mouth",
    "forehead": "fhd hdf hah",
    "back_of_head": "bhd hdb hph",
}
_SINGLE = {
    "nose": "nose",
    "head": "head+headend head+headtopend head",
    "sacrum": "sacr sacrum vsacral",
}
_GOOD_COVER = 0.8
"""A better way gives place to the next if its points are there less often than this share of the next's."""


def plain(name: str) -> str:
    """Without the subject's or rig's prefix, OpenCap's suffix, case and punctuation."""
    name = re.sub(r"^(mixamorig\d*|bip0*1|character\d+)|_study$", "", name.rpartition(":")[2].casefold())
    return re.sub(r"[^a-z0-9]", "", name)


def find_parts(names: Sequence[str], xyz: Floats) -> dict[str, list[int]]:
    """For each part that is there, such as `left_knee`, the columns of [T, N, 3] whose middle it is."""
    there = np.isfinite(xyz).all(axis=2)
    free = {plain(name): column for column, name in reversed(list(enumerate(names)))}
    parts = {}
    for part, ways, side in _parts():
        found = [columns for way in ways.split() if (columns := _columns(way, side, free))]
        cover = [int(there[:, columns].all(axis=1).sum()) for columns in found]
        if any(cover):
            parts[part] = next(c for c, n in zip(found, cover, strict=True) if n >= _GOOD_COVER * max(cover))
            free = {name: column for name, column in free.items() if column not in parts[part]}
    return parts


def _parts() -> Iterator[tuple[str, str, str | None]]:
    yield from ((f"{side}_{part}", ways, side) for part, ways in _PAIRED.items() for side in SIDES)
    yield from ((part, ways, None) for part, ways in _SINGLE.items())


def _columns(way: str, side: str | None, free: dict[str, int]) -> list[int]:
    columns = []
    for point in way.split("+"):
        spelling = next((name for name in _spellings(point, side) if name in free), None)
        if spelling is None:
            return []
        columns.append(free[spelling])
    return columns


def _spellings(point: str, side: str | None) -> list[str]:
    if side is None:
        return [point]
    stem = point.removesuffix("end")
    marked = [name for mark in (side, side[0]) for name in (mark + stem, stem + mark)]
    return [name + point.removeprefix(stem) for name in marked]
