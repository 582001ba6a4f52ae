from django.urls import path

from kinescore.takes import api, views

urlpatterns = [
    path("takes/<uuid:pk>/", views.take_detail, name="take"),
    path("takes/<uuid:pk>/video/", views.video, name="take-video"),
    path("api/sessions/<uuid:pk>/takes/", api.upload, name="api-upload-take"),
    path("api/sessions/<uuid:pk>/takes/check/", api.check, name="api-check-take"),
    path("api/takes/<uuid:pk>/", api.take_detail, name="api-take"),
    path("api/takes/<uuid:pk>/parts/", api.add_part, name="api-add-part"),
    path("api/takes/<uuid:pk>/confirm/", api.confirm, name="api-confirm-take"),
    path("api/takes/<uuid:pk>/retry/", api.retry, name="api-retry-take"),
    path("api/parts/<uuid:pk>/", api.change_part, name="api-part"),
]
