"""GeoJSON as QuPath exports and imports it: one file an image, in pixels at full resolution."""

import json
from pathlib import Path
from typing import Any

import shapely
from shapely import geometry

from xylokey.annotations.labels import label_of
from xylokey.annotations.records import AnnotatedImage, Mark, Sheet
from xylokey.annotations.rings import DECIMALS, points_of, score_of
from xylokey.imaging import area_of


def geojson_sheet(file: Path, document: Any) -> Sheet:
    features = document if isinstance(document, list) else document.get("features", [document])
    return Sheet(file, tuple(_mark(feature) for feature in features if feature["geometry"]))


def _mark(feature: dict[str, Any]) -> Mark:
    properties = feature.get("properties") or {}
    group = properties.get("classification") or {}
    name = group if isinstance(group, str) else group.get("name") or ": ".join(group.get("names", []))
    measurements = properties.get("measurements")
    score = score_of(measurements.get("score") if isinstance(measurements, dict) else None)
    shape = shapely.transform(geometry.shape(feature["geometry"]), points_of)
    label = str(name or properties.get("name") or "unclassified")
    return Mark(label, area_of(shape) if shapely.get_dimensions(shape) == 2 else shape, score)


def geojson_text(image: AnnotatedImage) -> str:
    features = [
        {
            "type": "Feature",
            "geometry": geometry.mapping(shapely.set_precision(outline.shape, 10**-DECIMALS)),
            "properties": {
                "objectType": "annotation",
                "classification": {"name": label_of(outline)},
                "measurements": {"score": float(outline.score)},
            },
        }
        for outline in image.outlines
    ]
    return json.dumps({"type": "FeatureCollection", "features": features})
