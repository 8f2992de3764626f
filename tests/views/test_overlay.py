import base64
import io

from PIL import Image, ImageColor

from recognition.models.results import FoundRegion, HeatMap, LabelMap, Named, SearchResult
from recognition.views.overlay import Palette, overlay_of


def region(name, class_id, polygon, image_id=None):
    return FoundRegion(
        class_name=name, class_id=class_id, image_id=image_id, score=0.9, box=[], polygon=polygon
    )


def result(**parts):
    return SearchResult.model_construct(**{"size": (200, 100), "images": [], "regions": [], **parts})


def pixels(layer):
    return Image.open(io.BytesIO(base64.b64decode(layer.url.partition(",")[2])))


SQUARE = [[150, 80], [50, 80], [50, 20], [150, 20]]


def test_a_label_sits_at_the_top_left_corner():
    [outline] = overlay_of(result(regions=[region("mug", 1, SQUARE)])).outlines
    assert (outline.label, outline.left, outline.top) == ("mug", 25, 20)


def test_a_label_stays_on_the_photo_when_its_outline_does_not():
    [outline] = overlay_of(result(regions=[region("mug", 1, [[-40, -9], [90, 0], [90, 50]])])).outlines
    assert (outline.left, outline.top) == (0, 0)


def test_an_unlabelled_image_lends_its_name():
    found = result(regions=[region(None, None, SQUARE, 7)], images=[Named(id=7, name="a.jpg")])
    assert overlay_of(found).outlines[0].label == "a.jpg"


def test_the_label_map_has_the_colours_of_its_legend_and_of_the_outlines():
    classes = [{"id": 4, "name": "book"}, {"id": 9, "name": "mug"}]
    label_map = LabelMap(box=[100, 0, 200, 50], cells=[[9, -1, 4]], classes=classes)
    overlay = overlay_of(result(regions=[region("mug", 9, SQUARE)], label_map=label_map))
    legend, picture = dict(overlay.legend), pixels(overlay.label_map)
    assert legend["mug"] == overlay.outlines[0].hue != legend["book"]
    assert picture.getpixel((0, 0))[:3] == ImageColor.getrgb(legend["mug"])
    assert picture.getpixel((1, 0))[3] == 0
    assert overlay.label_map.placement == "left: 50.00%; top: 0.00%; width: 50.00%; height: 50.00%"


def test_the_heat_map_is_brighter_where_evidence_is_stronger():
    overlay = overlay_of(result(heat_map=HeatMap(box=[0, 0, 200, 100], cells=[[0, 0.5, 1]])))
    cold, warm, hot = pixels(overlay.heat_map).convert("L").tobytes()
    assert cold < warm < hot


def test_many_classes_get_different_colours():
    palette = Palette()
    assert len({ImageColor.getrgb(palette[key]) for key in range(100)}) == 100
