from recognition.curation import images, offers
from recognition.importing import export
from tests.views.test_access import ALLOWED, FORBIDDEN, HIDDEN, SIGN_IN, check


def test_each_page_admits_only_whom_it_should(trained, ask, ids, owner, editor, teammate, outsider):
    image, query = trained.images.first(), ask(0, teammate)
    offer, change = offers.offer(query, right=True), images.trash(trained, ids("lamp"))
    strangers = {None: SIGN_IN, outsider: HIDDEN}
    for_editors = [
        *[("get", name, trained.pk) for name in ("review", "duplicates", "changes", "export")],
        *[("post", name, trained.pk) for name in ("edit_images", "settle_duplicates", "retry_duplicates")],
        *[("post", name, image.image_class_id) for name in ("edit_class", "merge_class", "delete_class")],
        *[("get", name, offer.pk) for name in ("offer_thumbnail", "offer_preview")],
        ("post", "decide_offer", offer.pk),
        ("get", "image_page", image.pk),
        ("post", "save_boxes", image.pk),
        ("post", "undo", change.pk),
        ("get", "download_export", export.start_export(trained, owner).pk),
    ]
    check(for_editors, {**strangers, teammate: FORBIDDEN, editor: ALLOWED})
    check([("post", "empty_trash", trained.pk)], {**strangers, editor: FORBIDDEN, owner: ALLOWED})
    private = [("post", name, query.pk) for name in ("feedback", "forget_search")]
    check(private, {**strangers, owner: HIDDEN, teammate: ALLOWED})
    for_members = [
        *[("get", name, trained.pk) for name in ("history", "class_names", "new_batch")],
        *[("post", name, trained.pk) for name in ("clear_history", "batch_start")],
        ("post", "similar", ids("book")[0]),
    ]
    check(for_members, {**strangers, teammate: ALLOWED})
