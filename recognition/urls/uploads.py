from django.urls import path

from recognition.views import imports, uploads

urlpatterns = [
    path("collections/<int:pk>/upload/", uploads.page, name="upload"),
    path("collections/dropped/", uploads.dropped, name="dropped"),
    path("collections/<int:pk>/dropped/", uploads.dropped, name="dropped_on"),
    path("collections/<int:pk>/upload/start/", uploads.start, name="upload_start"),
    path("collections/<int:pk>/conflicts/", imports.conflicts, name="conflicts"),
    path("collections/<int:pk>/conflicts/<int:file_pk>/", imports.settle, name="settle_conflict"),
    path("imports/<int:pk>/", imports.detail, name="import"),
    path("imports/<int:pk>/pieces/", uploads.pieces, name="upload_pieces"),
    path("imports/<int:pk>/finish/", uploads.finish, name="upload_finish"),
    path("imports/<int:pk>/answer/", imports.answer, name="import_answer"),
    path("imports/<int:pk>/retry/", imports.retry, name="import_retry"),
    path("imports/<int:pk>/discard/", imports.discard, name="import_discard"),
]
