from django.urls import path

from kinescore.assessments import api, views

urlpatterns = [
    path("participants/<uuid:pk>/sessions/new/", views.new_session, name="new-session"),
    path("sessions/<uuid:pk>/", views.session_detail, name="session"),
    path("views/<uuid:pk>/video/", views.video, name="video"),
    path("api/tasks/", api.task_list, name="api-tasks"),
    path("api/studies/<uuid:pk>/tasks/", api.study_tasks, name="api-study-tasks"),
    path("api/tasks/<str:name>/cues/", api.read_cue_file, name="api-cues"),
    path("api/sessions/<uuid:pk>/recordings/check/", api.check_upload, name="api-check-upload"),
]
