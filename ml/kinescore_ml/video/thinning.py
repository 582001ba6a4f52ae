"""Which frames need not be decoded by somebody who can interpolate across one."""

from bisect import bisect
from collections import deque

_MAX_GAP_S = 0.07
_RECENT = 32


class Thinning:
    """Is shown each packet's time, in the order of the file.

    A frame that is stored after both of its neighbours lies at the bottom of the encoder's hierarchy. Such
    frames are up to half of a video, and usually nothing is predicted from them. If something is,
    the decoder doesn't skip it.
    """

    def __init__(self, frame_s: float) -> None:
        self._max_gap_s = min(_MAX_GAP_S, 2.2 * frame_s)
        self._kept_s: deque[float] = deque(maxlen=_RECENT)

    def can_spare(self, time_s: float) -> bool:
        kept_s = sorted(self._kept_s)
        after = bisect(kept_s, time_s)
        if 0 < after < len(kept_s) and kept_s[after] - kept_s[after - 1] <= self._max_gap_s:
            return True
        self._kept_s.append(time_s)
        return False
