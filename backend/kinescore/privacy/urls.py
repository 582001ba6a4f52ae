from django.urls import path

from kinescore.privacy import views

urlpatterns = [
    path("recordings/<uuid:pk>/remove/", views.remove_recording, name="remove-recording"),
    path("studies/<uuid:pk>/delete/", views.delete_study, name="delete-study"),
]
