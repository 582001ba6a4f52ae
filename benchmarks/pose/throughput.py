"""Frames a second in a process that stays up, as a worker does, on the device that KINESCORE_DEVICE names.

Usage: python -m benchmarks.pose.throughput VIDEO
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from kinescore_ml.pose.estimate import estimate_pose


def main(video: Path) -> None:
    print("| Recordings at once | Seconds | Frames a second |\n|---|---|---|")
    for label, count in (("1, with start-up", 1), ("1", 1), ("4", 4), ("8", 8)):
        start = time.perf_counter()
        with ThreadPoolExecutor(count) as pool:
            poses = list(pool.map(estimate_pose, [video] * count))
        seconds = time.perf_counter() - start
        print(
            f"| {label} | {seconds:.1f} | {sum(len(pose.time_s) for pose in poses) / seconds:.0f} |",
            flush=True,
        )
    print(f"\n{poses[0].made_by}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
