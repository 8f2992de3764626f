from django.urls import path

from recognition.views import batches, history, uploads

urlpatterns = [
    path("collections/<int:pk>/history/", history.listing, name="history"),
    path("collections/<int:pk>/history/clear/", history.clear, name="clear_history"),
    path("searches/<uuid:pk>/delete/", history.delete, name="forget_search"),
    path("searches/<uuid:pk>/feedback/", history.feedback, name="feedback"),
    path("images/<int:pk>/similar/", history.similar, name="similar"),
    path("collections/<int:pk>/batches/", batches.start, name="new_batch"),
    path("collections/<int:pk>/batches/start/", uploads.start, {"is_search": True}, name="batch_start"),
    path("batches/<int:pk>/", batches.detail, name="batch"),
    path("batches/<int:pk>/csv/", batches.download, name="batch_csv"),
    path("batches/<int:pk>/answer/", batches.answer, name="batch_answer"),
    path("batches/<int:pk>/delete/", batches.delete, name="batch_delete"),
]
