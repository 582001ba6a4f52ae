"""A stick figure and a room whose truth is known, as two cameras and two microphones record them."""

from dataclasses import replace
from fractions import Fraction

import av
import numpy as np

from kinescore_ml.pose import JOINTS, PoseSequence
from kinescore_ml.video import probe
from kinescore_ml.video.sound import SAMPLE_RATE, sound

_AT_REST = {
    "nose": (0, 1.5, 0.1),
    **dict.fromkeys(("eye_inner", "eye", "eye_outer", "mouth"), (0.03, 1.53, 0.08)),
    "ear": (0.07, 1.52, 0),
    "shoulder": (0.17, 1.33, 0),
    "elbow": (0.2, 1.06, 0),
    "wrist": (0.21, 0.83, 0.04),
    **dict.fromkeys(("pinky", "index", "thumb"), (0.21, 0.76, 0.05)),
    "hip": (0.09, 0.85, 0),
    "knee": (0.1, 0.46, 0.02),
    "ankle": (0.1, 0.07, 0),
    "heel": (0.1, 0, -0.05),
    "foot_index": (0.11, 0, 0.15),
}
_ARM = ("shoulder", "elbow", "wrist", "pinky", "index", "thumb")
_LIMBS = (("left", _ARM), ("right", _ARM), ("left", ("hip", "knee", "ankle", "heel", "foot_index")))


def _wander(time_s, seed, count):
    """[T, count] Smooth, within about ±1, and never repeating."""
    random = np.random.default_rng(seed)
    rates_hz, phases = random.uniform(0.1, 1.0, (count, 12)), random.uniform(0, 7, (count, 12))
    return np.sin(2 * np.pi * rates_hz * time_s[:, None, None] + phases).sum(axis=2) / 5


def dancer(time_s, seed=0):
    """[T, 33, 3] Faces +Z on the right foot, swings the other limbs to and fro, and drifts about."""
    rest = [
        np.multiply(_AT_REST[part.strip("_")], (-1 if "right" in name else 1, 1, 1))
        for name in JOINTS
        for part in [name.replace("left", "").replace("right", "")]
    ]
    xyz_m = np.tile(rest, (len(time_s), 1, 1)).astype(float)
    swings = _wander(time_s, seed, len(_LIMBS) + 2)
    for (side, parts), swing in zip(_LIMBS, swings.T, strict=False):
        pivot, *limb = (JOINTS.index(f"{side}_{part}") for part in parts)
        x, y, z = np.moveaxis(xyz_m[:, limb] - xyz_m[:, [pivot]], 2, 0)
        turned = (y + 1j * z) * np.exp(-1j * (0.9 + 0.6 * swing))[:, None]
        xyz_m[:, limb] = xyz_m[:, [pivot]] + np.stack([x, turned.real, turned.imag], axis=2)
    xyz_m[..., ::2] += 0.3 * swings[:, None, -2:]
    return xyz_m


def filmed(motion, start_s, length_s, *, rate=30, angle_deg=0, depth_error_m=0.08, scale=1.0):
    """The pose that a camera gives of `motion(time_s)`: exact across its picture, and wavering in depth."""
    time_s = np.arange(round(length_s * rate)) / rate
    true_m = motion(start_s + time_s)
    turned = (true_m[..., 0] + 1j * true_m[..., 2]) * np.exp(1j * np.radians(angle_deg))
    errors_m = 2 * depth_error_m * _wander(time_s, [7, round(angle_deg) % 360], len(JOINTS))
    xyz_m = np.stack([turned.real, true_m[..., 1], turned.imag + errors_m], axis=2)
    image_xy = xyz_m[..., :2] * (200, -200) + (320, 420)
    arrays = (of.astype(np.float32) for of in (image_xy, scale * xyz_m, np.ones(xyz_m.shape[:2])))
    return PoseSequence(time_s, *arrays, (640, 480), len(time_s) / rate, "test")


def trimmed(pose, start, stop=None, step=1):
    """Some of the frames, as a recording of their own."""
    rows = slice(start, stop, step)
    time_s = pose.time_s[rows] - pose.time_s[start]
    arrays = {name: getattr(pose, name)[rows].copy() for name in ("image_xy", "xyz_m", "confidence")}
    return replace(pose, time_s=time_s, duration_s=float(time_s[-1] + time_s[1]), **arrays)


def blanked(pose, start_s=0, end_s=np.inf):
    """With nobody in view for a while."""
    copy = trimmed(pose, 0)
    for values in (copy.image_xy, copy.xyz_m, copy.confidence):
        values[(pose.time_s >= start_s) & (pose.time_s < end_s)] = np.nan
    return copy


def samples_of(video):
    return np.concatenate([frame.to_ndarray()[0] for frame in sound(video, probe(video))])


def metronome(length_s, per_min):
    time_s = np.arange(round(length_s * SAMPLE_RATE)) / SAMPLE_RATE % (60 / per_min)
    return 0.5 * np.sin(2 * np.pi * 1500 * time_s) * np.exp(-time_s / 0.01)


def picked_up(samples, start_s, length_s, seed):
    """By a microphone with a gain of its own, in a room whose echo is as strong as the sound, over hiss."""
    random = np.random.default_rng(seed)
    part = samples[round(start_s * SAMPLE_RATE) :][: round(length_s * SAMPLE_RATE)]
    room = random.normal(size=SAMPLE_RATE // 2) * np.geomspace(1, 1e-3, SAMPLE_RATE // 2)
    room /= np.linalg.norm(room)
    room[0] = 1
    size = 1 << (len(part) + len(room)).bit_length()
    echoed = np.fft.irfft(np.fft.rfft(part, size) * np.fft.rfft(room, size))[: len(part)]
    return random.uniform(0.1, 0.5) * (echoed + random.normal(0, 0.2 * samples.std(), len(part)))


def recording(path, samples=None):
    """A video of nothing, with this sound track or with none."""
    with av.open(path, "w") as output:
        video = output.add_stream("mpeg4", 2, width=16, height=16)
        if samples is not None:
            audio = output.add_stream("pcm_f32le", SAMPLE_RATE, layout="mono")
            for start in range(0, len(samples), 4800):
                block = samples[None, start : start + 4800].astype(np.float32)
                frame = av.AudioFrame.from_ndarray(block, "flt", "mono")
                frame.sample_rate, frame.pts, frame.time_base = SAMPLE_RATE, start, Fraction(1, SAMPLE_RATE)
                output.mux(audio.encode(frame))
        for _ in range(2 if samples is None else 2 + 2 * len(samples) // SAMPLE_RATE):
            output.mux(video.encode(av.VideoFrame.from_ndarray(np.zeros((16, 16, 3), np.uint8))))
        output.mux(video.encode())
    return path


def beam_error_cm(pose, trc):
    """The limbs' mean distance from Pose2Sim's triangulation, about the hips, after one turn and scale.

    The file's first row belongs to the videos' second frame: in all four cameras, it reprojects best there.
    """
    markers = trc.read_text().splitlines()[3].split()[2:]
    parts = [
        (side, part)
        for part in ("Hip", "Knee", "Ankle", "Shoulder", "Elbow", "Wrist")
        for side in ("Left", "Right")
    ]
    true_m = np.loadtxt(trc, skiprows=5)[:-1, 2:].reshape(-1, len(markers), 3)
    true_m = true_m[:, [markers.index(side[0] + part) for side, part in parts]]
    ours_m = pose.xyz_m[1:, [JOINTS.index(f"{side}_{part}".lower()) for side, part in parts]]
    ours_m, true_m = ((of - of[:, :2].mean(axis=1, keepdims=True)).reshape(-1, 3) for of in (ours_m, true_m))
    left, sizes, right = np.linalg.svd(ours_m.T @ true_m)
    fitted_m = ours_m @ left @ right * sizes.sum() / (ours_m**2).sum()
    return 100 * np.linalg.norm(fitted_m - true_m, axis=1).mean()
