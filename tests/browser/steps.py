"""Things that a user does in more than one test."""

import base64

PASSWORD = "correct horse"
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}

_HAND_OVER = """([kind, name, content]) => {
  const data = new DataTransfer();
  data.items.add(new File([Uint8Array.from(atob(content), (c) => c.charCodeAt(0))], name));
  dispatchEvent(kind === "drop" ? new DragEvent(kind, { dataTransfer: data })
                                : new ClipboardEvent(kind, { clipboardData: data }));
}"""


def new_collection(page, name):
    page.goto("/collections/new/")
    page.get_by_label("Name").fill(name)
    page.get_by_role("button", name="Create collection").click()
    page.wait_for_url("**/upload/")


def choose(page, button, paths):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name=button).click()
    chooser.value.set_files(paths)


def hand_over(page, kind, name, content):
    """`kind` is "drop" or "paste". The page hears of neither until its scripts have loaded."""
    page.wait_for_load_state()
    page.evaluate(_HAND_OVER, [kind, name, base64.b64encode(content).decode()])


def drop_from_disk(page, *paths, at=(300, 300)):
    """Drags files or folders in, as from a file manager."""
    devtools = page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "drop"):
        devtools.send("Input.dispatchDragEvent", {"type": kind, "x": at[0], "y": at[1], "data": data})
