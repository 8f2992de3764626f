from django.urls import path

from recognition.views import search

urlpatterns = [
    path("collections/<int:pk>/", search.start, name="search"),
    path("collections/<int:pk>/search/", search.ask, name="ask"),
    path("collections/<int:pk>/search/<slug:slug>/", search.ask_sample, name="ask_sample"),
    path("searches/<uuid:pk>/", search.result, name="result"),
    path("searches/<uuid:pk>/compare/<int:image_pk>/", search.compare, name="compare"),
]
