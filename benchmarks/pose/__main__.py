"""Times whole `kinescore pose` processes beside MediaPipe's, and compares their joints.

Usage: python -m benchmarks.pose [speed] [batch] [agreement] [memory]
"""

import sys

from benchmarks.pose import agreement, speed

PARTS = {"speed": speed.single, "batch": speed.batch, "agreement": agreement.compare, "memory": speed.memory}

for name in sys.argv[1:] or PARTS:
    print(f"\n## {name}\n", flush=True)
    PARTS[name]()
