from django.urls import path

from kinescore.review import api, views

urlpatterns = [
    path("recordings/<uuid:pk>/", views.recording_detail, name="recording"),
    path("api/sessions/<uuid:pk>/recordings/", api.upload, name="api-upload"),
    path("api/recordings/<uuid:pk>/", api.recording_detail, name="api-recording"),
    path("api/recordings/<uuid:pk>/accept/", api.accept, name="api-accept"),
    path("api/recordings/<uuid:pk>/retry/", api.retry, name="api-retry"),
    path("api/segments/<uuid:pk>/ratings/", api.rate, name="api-rate"),
]
