from django.urls import path

from recognition.views import collections, images

urlpatterns = [
    path("", collections.home, name="home"),
    path("collections/new/", collections.create, name="new_collection"),
    path("collections/sample/", collections.create_sample, name="create_sample"),
    path("collections/<int:pk>/headline/", collections.headline, name="headline"),
    path("collections/<int:pk>/train/", collections.train, name="train"),
    path("collections/<int:pk>/images/", images.gallery, name="images"),
    path("images/<int:pk>/", images.detail, name="image"),
]
