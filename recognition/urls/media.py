from django.urls import path

from recognition import web
from recognition.storage.previews import PREVIEW, THUMBNAIL
from recognition.views import media

urlpatterns = [
    path("images/<int:pk>/thumbnail/", media.image, {"side": THUMBNAIL}, name="thumbnail"),
    path("images/<int:pk>/preview/", media.image, {"side": PREVIEW}, name="preview"),
    path("images/<int:pk>/original/", web.original_response, name="original"),
    path("public/pictures/<str:key>/", media.public_image, name="public_picture"),
    path("searches/<uuid:pk>/thumbnail/", media.query, {"side": THUMBNAIL}, name="query_thumbnail"),
    path("searches/<uuid:pk>/preview/", media.query, {"side": PREVIEW}, name="query_preview"),
    path("samples/<slug:slug>/", media.sample_query, name="sample_picture"),
]
