import numpy as np
import pytest
from django.urls import reverse
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kinescore.core import streaming
from tests.backend.support import VIDEO_BYTES, chunks_of, front_of

SIZE = len(VIDEO_BYTES)
offsets = st.integers(0, SIZE + 10) | st.sampled_from([SIZE - 1, SIZE, 2**64])
ranges = st.one_of(
    st.tuples(offsets, offsets).map(sorted).map(lambda at: (f"{at[0]}-{at[1]}", slice(at[0], at[1] + 1))),
    offsets.map(lambda first: (f"{first}-", slice(first, None))),
    offsets.map(lambda count: (f"-{count}", slice(-count, None) if count else slice(0))),
)


@pytest.fixture
def fetch(scored, lead, monkeypatch):
    monkeypatch.setattr(streaming, "CHUNK_BYTES", 300)
    return lambda header: lead.get(reverse("video", args=[front_of(scored).pk]), headers={"Range": header})


@given(ranges)
@settings(
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
def test_a_range_gives_what_slicing_gives(fetch, case):
    text, part = case
    response, wanted = fetch(f"bytes={text}"), range(SIZE)[part]
    if wanted:
        assert (response.status_code, b"".join(chunks_of(response))) == (206, VIDEO_BYTES[part])
        assert response["Content-Range"] == f"bytes {wanted[0]}-{wanted[-1]}/{SIZE}"
        assert int(response["Content-Length"]) == len(wanted)
    else:
        assert (response.status_code, response["Content-Range"]) == (416, f"bytes */{SIZE}")


@pytest.mark.parametrize("header", ["", "bytes=-", "bytes=9-1", "bytes=0-1,5-6", "lines=1-2", "bytes=a-b"])
def test_any_other_header_gives_the_whole_file(header, fetch):
    response = fetch(header)
    assert (response.status_code, b"".join(chunks_of(response))) == (200, VIDEO_BYTES)
    assert response["Accept-Ranges"] == "bytes"


def test_a_file_is_sent_in_pieces(fetch):
    assert [len(chunk) for chunk in chunks_of(fetch(""))] == [300, 300, 300, 124]


@pytest.mark.parametrize("route", ["video", "api-boxes"])
def test_what_is_not_made_yet_is_not_found(route, queued, lead):
    assert lead.get(reverse(route, args=[front_of(queued).pk])).status_code == 404


def test_the_pose_arrives_as_frames_of_joints_with_gaps_as_nan(scored, lead):
    pose = lead.get(reverse("api-pose", args=[front_of(scored).pk])).json()
    data = lead.get(pose["frames_url"], headers={"Accept": "application/octet-stream"}).content
    frames = np.frombuffer(data, "<f4").reshape(len(pose["time_s"]), len(pose["joints"]), 6)
    assert frames[0, 1].tolist() == [6, 7, 8, 9, 10, 11]
    assert np.isnan(frames[1]).all()
    assert ["left_hip", "left_knee"] in [[pose["joints"][end] for end in bone] for bone in pose["bones"]]
