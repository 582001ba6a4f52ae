from django.urls import path

from kinescore.inference import api
from kinescore.inference.consumers import ProgressConsumer

urlpatterns = [
    path("api/views/<uuid:pk>/pose/", api.pose, name="api-pose"),
    path("api/views/<uuid:pk>/pose/frames/", api.pose_frames, name="api-pose-frames"),
    path("api/views/<uuid:pk>/boxes/", api.boxes, name="api-boxes"),
    path("api/views/<uuid:pk>/hearing/", api.hearing, name="api-hearing"),
]

websocket_urlpatterns = [path("ws/progress/", ProgressConsumer.as_asgi(), name="ws-progress")]
