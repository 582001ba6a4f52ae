from hypothesis import strategies as st

from tests.ml.puppet import Camera

cameras = st.builds(
    Camera,
    rate=st.sampled_from([10, 15, 24, 30, 60]),
    yaw_deg=st.floats(-45, 45),
    height_m=st.floats(1.0, 1.6),
    distance_m=st.floats(2.6, 6),
    seed=st.integers(0, 1000),
)
