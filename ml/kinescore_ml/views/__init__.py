"""A front and a side recording of one performance: put on one clock, and each used for what it sees best."""

from kinescore_ml.views.alignment import Alignment, align
from kinescore_ml.views.fusion import combine
from kinescore_ml.views.prediction import predict_from_both

__all__ = ["Alignment", "align", "combine", "predict_from_both"]
