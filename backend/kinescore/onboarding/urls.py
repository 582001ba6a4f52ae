from django.urls import path

from kinescore.onboarding import views

urlpatterns = [
    path("setup/<str:token>/", views.setup, name="setup"),
    path("studies/<uuid:pk>/cohort/", views.add_cohort, name="add-cohort"),
]
