"""Opens layers in QGIS, and prints what it finds. It runs in the system's own Python."""

import json
import sys

from qgis.core import QgsApplication, QgsRasterLayer, QgsVectorLayer

application = QgsApplication([], False)
application.initQgis()


def opened(provider, source):
    """The layer's CRS, with its number of features or the sum of its cells."""
    is_raster = provider in ("gdal", "postgresraster")
    layer = (QgsRasterLayer if is_raster else QgsVectorLayer)(source, "layer", provider)
    if not layer.isValid():
        return None
    if is_raster:
        return layer.crs().authid(), round(layer.dataProvider().bandStatistics(1).sum)
    found = [layer.getFeature(feature.id()).hasGeometry() for feature in layer.getFeatures()]
    return layer.crs().authid(), sum(found)


print(json.dumps([opened(*pair) for pair in json.loads(sys.argv[1])]))
