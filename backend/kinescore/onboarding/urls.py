from django.urls import path

from kinescore.onboarding import views

urlpatterns = [path("setup/<str:token>/", views.setup, name="setup")]
