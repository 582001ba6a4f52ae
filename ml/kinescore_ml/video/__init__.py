"""Reading any ordinary video: upright, in normal colours, and with each frame's own time."""

from kinescore_ml.video.container import MAX_BYTES
from kinescore_ml.video.cutting import cut
from kinescore_ml.video.decoding import pictures
from kinescore_ml.video.inspection import VideoInfo, probe
from kinescore_ml.video.picture import Picture
from kinescore_ml.video.review_copy import write_review_copy

__all__ = ["MAX_BYTES", "Picture", "VideoInfo", "cut", "pictures", "probe", "write_review_copy"]
