from django.urls import path

from kinescore.battery import api, views

urlpatterns = [
    path("sessions/<uuid:pk>/marks/<slug:name>/", views.mark_task, name="mark-task"),
    path("api/sessions/<uuid:pk>/battery/", api.battery, name="api-battery"),
    path("api/sessions/<uuid:pk>/marks/", api.mark, name="api-mark"),
]
