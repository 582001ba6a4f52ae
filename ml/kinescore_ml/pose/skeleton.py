"""The joints of a pose, and how they connect. Left and right are the person's own."""

SIDES = ("left", "right")


def both(*parts: str) -> tuple[str, ...]:
    return tuple(f"{side}_{part}" for part in parts for side in SIDES)


JOINTS = (
    "nose",
    *("left_eye_inner", "left_eye", "left_eye_outer", "right_eye_inner", "right_eye", "right_eye_outer"),
    *both("ear"),
    *("mouth_left", "mouth_right"),
    *both("shoulder", "elbow", "wrist", "pinky", "index", "thumb"),
    *both("hip", "knee", "ankle", "heel", "foot_index"),
)
"""In BlazePose's order, and with its names: `index` is a knuckle, and `foot_index` the tip of the foot."""

INDEX = {name: index for index, name in enumerate(JOINTS)}


def pair(part: str) -> list[int]:
    """The positions of the left and the right one."""
    return [INDEX[name] for name in both(part)]


_OTHER_SIDE = {"left": "right", "right": "left"}
OPPOSITE = [INDEX["_".join(_OTHER_SIDE.get(word, word) for word in name.split("_"))] for name in JOINTS]
"""For each joint, the position of its mirror image."""

MAIN = [INDEX[name] for name in ("nose", *both("shoulder", "elbow", "wrist", "hip", "knee", "ankle"))]
"""The joints that outline a posture."""

FEET = [INDEX[name] for name in both("ankle", "heel", "foot_index")]

ANKLE_TO_SHOULDER = 0.78
"""The length of shin, thigh and trunk together, as a share of a person's height."""

_CHAINS = (
    ("hip", "shoulder", "elbow", "wrist", "index"),
    ("hip", "knee", "ankle", "heel", "foot_index", "ankle"),
)

BONES = (
    *(("nose", ear) for ear in both("ear")),
    ("left_shoulder", "right_shoulder"),
    ("left_hip", "right_hip"),
    *(
        (f"{side}_{chain[link]}", f"{side}_{chain[link + 1]}")
        for side in SIDES
        for chain in _CHAINS
        for link in range(len(chain) - 1)
    ),
)
"""The pairs of joints that a drawing of the skeleton links."""
