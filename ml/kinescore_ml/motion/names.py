"""What sensors, marker sets and animation rigs call the parts of a body."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from kinescore_ml.pose.skeleton import SIDES
from kinescore_ml.types import Floats

# For each part, the ways to find it, best first. `a+b` is the middle of two points. The side is written
# before or after a name, or at its `_`. `~` marks a rig's bone, which is named for the segment that starts
# at the joint; in a marker set the same name is a marker half-way along it. A point serves the first part
# that takes it: a rig's `Foot` is its ankle, but beside Kinect's `Ankle` it is the toes.
_PAIRED = {
    "front_of_pelvis": "asi asis ias waist_front fwt",
    "back_of_pelvis": "psi psis ips waist_back bwt",
    "trochanter": "ftc gtr gt troc",
    "shoulder": "sjc ~upperarm ~uparm ~arm ~shldr shoulder",
    "acromion": "sho saj sae sat acr acromion acromium ac shouldertop",
    "elbow": "ejc elbow hle+hme elb+melb lelbow+melbow elbowlat+elbowmed elbowout+elbowin "
    "~forearm ~lowerarm ~lowarm hle elb lelbow elbowlat elbowout",
    "wrist": "wjc wrist wra+wrb rsp+uhe rsp+usp lwrist+mwrist wristout+wristin wristlat+wristmed ~hand",
    "index": "index hm2 fin",
    "pinky": "pinky hm5",
    "thumb": "thumb",
    "hand": "handtip hand handmiddle1 handindex1 handout hand_end",
    "hip": "hjc hip ~upleg ~upperleg ~thigh",
    "knee": "kjc kneestudy+mkneestudy knee+mknee fle+fme kne+mkne kne+knm kneelat+kneemed kneeout+kneein "
    "knee ~leg ~lowerleg ~lowleg ~shin ~calf",
    "outer_knee": "fle kne kneelat kneeout",
    "ankle": "ajc anklestudy+manklestudy ankle+mankle fal+tam ank+mank ank+med anklelat+anklemed "
    "ankleout+anklein ankle ~foot",
    "outer_ankle": "fal ank anklelat ankleout",
    "heel": "heel hee fcc calc heelback",
    "foot_index": "footindex bigtoe toetip toebase_end toe_end toes_end toe toes toebase fm2 fm1+fm5 fm1 "
    "forefoot2 foot_end foot",
    "ear": "ear",
    "eye": "eye",
    "eye_inner": "eyeinner",
    "eye_outer": "eyeouter",
    "mouth": "mouth",
    "forehead": "fhd hdf hah",
    "back_of_head": "bhd hdb hph",
}
_SINGLE = {"nose": "nose", "head": "head+headend head+headtopend head", "sacrum": "sacr sacrum vsacral"}
_GOOD_COVER = 0.8
"""A way gives place to a worse one if its points are there in less than this share of that one's frames."""


def plain(name: str) -> str:
    """Without the subject's or rig's prefix, case and punctuation."""
    return re.sub(r"^(mixamorig\d*|bip0*1|character\d+)|[^a-z0-9]", "", name.rpartition(":")[2].casefold())


def find_parts(names: Sequence[str], xyz: Floats) -> dict[str, list[int]]:
    """For each part that is there, such as `left_knee`, the columns of [T, N, 3] whose middle it is."""
    there = np.asarray(np.isfinite(xyz).all(axis=2))
    free = {plain(name): column for column, name in reversed(list(enumerate(names)))}
    parts: dict[str, list[int]] = {}
    for part, ways, side in _parts():
        usable = [way for way in ways.split() if way[0] != "~" or "left_front_of_pelvis" not in parts]
        found = [columns for way in usable if (columns := _columns(way.lstrip("~"), side, free))]
        cover = [int(there[:, columns].all(axis=1).sum()) for columns in found]
        if any(cover):
            parts[part] = next(c for c, n in zip(found, cover, strict=True) if n >= _GOOD_COVER * max(cover))
            free = {name: column for name, column in free.items() if column not in parts[part]}
    return parts


def _parts() -> Iterator[tuple[str, str, str]]:
    yield from ((f"{side}_{part}", ways, side) for part, ways in _PAIRED.items() for side in SIDES)
    yield from ((part, ways, "") for part, ways in _SINGLE.items())


def _columns(way: str, side: str, free: dict[str, int]) -> list[int]:
    columns = []
    for point in way.split("+"):
        stem, _, rest = point.partition("_")
        spellings = [name for mark in (side, side[:1]) for name in (mark + stem + rest, stem + mark + rest)]
        spellings += [f"{name}study" for name in spellings]  # OpenCap's markers.
        if not (known := [free[name] for name in spellings if name in free]):
            return []
        columns.append(known[0])
    return columns
