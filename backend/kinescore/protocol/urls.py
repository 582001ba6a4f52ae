from django.urls import path

from kinescore.protocol import api, views

urlpatterns = [
    path("studies/<uuid:pk>/forms/", views.form_list, name="forms"),
    path("studies/<uuid:pk>/forms/<slug:name>/", views.form_detail, name="form"),
    path("studies/<uuid:pk>/forms/<slug:name>/edit/", views.edit_form, name="edit-form"),
    path("studies/<uuid:pk>/forms/<slug:name>/choose/", views.choose_form, name="choose-form"),
    path("studies/<uuid:pk>/forms/<slug:name>/form.toml", views.download_form, name="form-file"),
    path("forms/<uuid:pk>/form.toml", views.download_version, name="form-version-file"),
    path("api/studies/<uuid:pk>/forms/<slug:name>/", api.form, name="api-form"),
]
