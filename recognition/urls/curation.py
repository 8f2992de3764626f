from django.urls import path

from recognition import web
from recognition.storage.previews import PREVIEW, THUMBNAIL
from recognition.views import boxes, changes, classes, exports, images, review

urlpatterns = [
    path("collections/<int:pk>/images/edit/", images.edit, name="edit_images"),
    path("collections/<int:pk>/trash/empty/", images.empty_trash, name="empty_trash"),
    path("collections/<int:pk>/class-names/", classes.names, name="class_names"),
    path("classes/<int:pk>/edit/", classes.edit, name="edit_class"),
    path("classes/<int:pk>/merge/", classes.merge, name="merge_class"),
    path("classes/<int:pk>/delete/", classes.delete, name="delete_class"),
    path("images/<int:pk>/boxes/", boxes.page, name="image_page"),
    path("images/<int:pk>/boxes/save/", boxes.save, name="save_boxes"),
    path("collections/<int:pk>/changes/", changes.listing, name="changes"),
    path("changes/<int:pk>/undo/", changes.undo, name="undo"),
    path("collections/<int:pk>/review/", review.offer_list, name="review"),
    path("offers/<int:pk>/thumbnail/", web.offer_response, {"side": THUMBNAIL}, name="offer_thumbnail"),
    path("offers/<int:pk>/preview/", web.offer_response, {"side": PREVIEW}, name="offer_preview"),
    path("offers/<int:pk>/decide/", review.decide, name="decide_offer"),
    path("collections/<int:pk>/duplicates/", review.duplicate_sets, name="duplicates"),
    path("collections/<int:pk>/duplicates/settle/", review.resolve_duplicates, name="settle_duplicates"),
    path("collections/<int:pk>/duplicates/retry/", review.retry_scan, name="retry_duplicates"),
    path("collections/<int:pk>/export/", exports.page, name="export"),
    path("exports/<int:pk>/", exports.download, name="download_export"),
]
