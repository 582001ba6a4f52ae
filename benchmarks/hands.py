"""Hands beside MediaPipe 0.10.21 on real clips: agreement of the joints, and whether labelled taps show.

Usage: python benchmarks/hands.py PEER_PYTHON [VIDEO_FOLDER]

PEER_PYTHON is the interpreter of an environment that has `mediapipe==0.10.21`. It runs this file too, with
`--peer`, which is why each half imports what it needs for itself.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

VIDEOS = Path(__file__).parents[2] / "shared" / "data" / "video"
CLIPS = (
    "finger_tap_slow.mov",
    "finger_tap_fast_16fps.mov",
    "hand_gestures_cam0.mp4",
    "hand_gestures_cam1.mp4",
)
MIDDLE_KNUCKLE, THUMB_TIP, INDEX_TIP = 9, 4, 8


def run_peer(video: Path, out: Path) -> None:
    """Saves [T, 21, 2] pixels of the first hand that the peer finds."""
    import cv2
    import mediapipe as mp

    capture = cv2.VideoCapture(str(video))
    rows = []
    with mp.solutions.hands.Hands(model_complexity=1) as hands:
        while (frame := capture.read()[1]) is not None:
            found = hands.process(cv2.cvtColor(frame, cv2.COLOR_BGR2RGB)).multi_hand_landmarks
            shares = [(at.x, at.y) for at in found[0].landmark] if found else np.full((21, 2), np.nan)
            rows.append(np.multiply(shares, frame.shape[1::-1]))
    np.save(out, rows)


def taps_s(time_s: np.ndarray, hand: np.ndarray) -> np.ndarray:
    """When thumb and index finger are nearest, between openings of a quarter of the palm's length."""
    from kinescore_ml.tasks.signals import filled_in, turning_points

    palm = np.nanmedian(np.linalg.norm(hand[:, MIDDLE_KNUCKLE] - hand[:, 0], axis=1))
    gaps = filled_in(time_s, np.linalg.norm(hand[:, THUMB_TIP] - hand[:, INDEX_TIP], axis=1)) / palm
    turns = turning_points(gaps, 0.25)
    return time_s[turns[int(gaps[turns[0]] > gaps[turns[1]]) :: 2]]


def compare(video: Path, peer_xy: np.ndarray, truth: dict) -> None:
    from kinescore_ml.hands import add_hands
    from kinescore_ml.pose.estimate import estimate_pose
    from kinescore_ml.pose.sequence import HAND_COLUMNS

    body = estimate_pose(video)
    started = time.process_time()
    pose = add_hands(video, body)
    rate = len(pose.time_s) / (time.process_time() - started)
    left, right = (pose.image_xy[:, columns] for columns in HAND_COLUMNS)
    found = [int(np.isfinite(hand[:, 0, 0]).sum()) for hand in (right, left, peer_xy)]
    apart = np.linalg.norm(right - peer_xy, axis=2) / np.linalg.norm(np.ptp(peer_xy, axis=1), axis=1)[:, None]
    median, worst = np.nanpercentile(100 * apart, [50, 95])
    print(f"{video.name}: {len(right)} frames, {rate:.0f} a CPU second")
    print("  with a right hand {}, with a left hand {}; the peer has a hand in {}".format(*found))
    print(f"  from the peer's joints, in % of the hand's diagonal: median {median:.1f}, 95th {worst:.1f}")
    if truth["thumb_index_taps"]:
        spans_s = np.array(truth.get("fingers_closed_s") or [[at, at] for at in truth["tap_times_s"]])
        starts_s, ends_s = (spans_s + np.multiply([-1, 1], truth["tolerance_s"])).T
        for name, hand in (("picture", right), ("metres", pose.xyz_m[:, HAND_COLUMNS[1]]), ("peer", peer_xy)):
            at_s = taps_s(pose.time_s, hand)[:, None]
            hits = ((at_s >= starts_s) & (at_s <= ends_s)).any(axis=0).sum()
            print(f"  {name}: {len(at_s)} taps, which meet {hits} of the {len(spans_s)} labelled")


def main(peer_python: str, folder: str | Path = VIDEOS) -> None:
    truths = {entry["file"]: entry["truth"] for entry in json.loads(Path(folder, "labels.json").read_text())}
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "peer.npy")
        for name in CLIPS:
            subprocess.run(
                [peer_python, __file__, "--peer", Path(folder, name), out], check=True, capture_output=True
            )
            compare(Path(folder, name), np.load(out), truths[name])


if __name__ == "__main__":
    if sys.argv[1:2] == ["--peer"]:
        run_peer(*map(Path, sys.argv[2:]))
    elif len(sys.argv) > 1:
        main(*sys.argv[1:])
    else:
        sys.exit(__doc__)
