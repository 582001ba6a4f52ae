from django.urls import path

from kinescore.reports import views

urlpatterns = [path("studies/<uuid:pk>/scores.csv", views.download_scores, name="scores-csv")]
