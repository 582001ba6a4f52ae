"""MediaPipe from video to joints, as its own documentation uses it. Runs in the peer's environment.

Usage: peer.py OUT_FOLDER VIDEO...
"""

import sys
from pathlib import Path

import cv2
import mediapipe as mp
import numpy as np


def run(video: Path, out: Path) -> None:
    capture = cv2.VideoCapture(str(video))
    rows = []
    with mp.solutions.pose.Pose(static_image_mode=False, model_complexity=1) as pose:
        while (frame := capture.read()[1]) is not None:
            found = pose.process(cv2.cvtColor(frame, cv2.COLOR_BGR2RGB)).pose_landmarks
            rows.append(
                [(at.x, at.y, at.visibility) for at in found.landmark] if found else [(np.nan,) * 3] * 33
            )
    joints = np.array(rows)
    np.savez(out, image_share=joints[..., :2], confidence=joints[..., 2])


if __name__ == "__main__":
    for name in sys.argv[2:]:
        run(Path(name), Path(sys.argv[1], f"{Path(name).stem}.npz"))
