import base64
import io

from PIL import Image, ImageColor

from recognition.models.results import FoundRegion, HeatMap, LabelMap, Named, SearchResult
from recognition.views.overlay import Palette, key_of, overlay_of


def region(name, class_id, polygon, image_id=None):
    return FoundRegion(
        class_name=name,
        class_id=class_id,
        image_id=image_id,
        score=0.9,
        box=[50, 20, 150, 80],
        polygon=polygon,
    )


def result(**parts):
    return SearchResult.model_construct(
        **{"size": (200, 100), "images": [], "regions": [], "match": None, "match_image": None, **parts}
    )


def pixels(layer):
    return Image.open(io.BytesIO(base64.b64decode(layer.url.partition(",")[2])))


SQUARE = [[150, 80], [50, 80], [50, 20], [150, 20]]


def test_a_closeup_puts_its_box_in_the_middle_of_a_square():
    [outline] = overlay_of(result(regions=[region("mug", 1, SQUARE)])).groups[0].outlines
    assert outline.area == [0.25, 0.2, 0.75, 0.8]
    assert outline.closeup == "left: -50.0%; top: 0.0%; width: 200.0%"


def test_keys_never_run_out():
    assert [key_of(place) for place in (0, 25, 26, 27, 701, 702)] == ["A", "Z", "AA", "AB", "ZZ", "AAA"]


def test_an_unlabelled_image_lends_its_name():
    found = result(regions=[region(None, None, SQUARE, 7)], images=[Named(id=7, name="a.jpg")])
    assert overlay_of(found).groups[0].label == "a.jpg"


def test_the_label_map_has_the_colours_of_its_legend_and_of_the_outlines():
    classes = [{"id": 4, "name": "book", "title": "book"}, {"id": 9, "name": "9", "title": "mug"}]
    label_map = LabelMap(box=[100, 0, 200, 50], cells=[[9, -1, 4]], classes=classes)
    overlay = overlay_of(result(regions=[region("mug", 9, SQUARE)], label_map=label_map))
    legend, picture = dict(overlay.legend), pixels(overlay.label_map)
    assert legend["mug"] == overlay.groups[0].hue != legend["book"]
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
