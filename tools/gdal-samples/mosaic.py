"""Writes a folder of tiles with GDAL, with a mosaic.json of what GDAL's own mosaic of them has along their seams."""

import json
import sys
from pathlib import Path

import numpy as np
import pyproj
import rasterio
from numpy.typing import NDArray
from rasterio.enums import Resampling
from rasterio.merge import merge
from rasterio.transform import Affine
from rasterio.warp import reproject

WEST, NORTH, SIDE, STEP = 7.0, 46.2, 360, 1 / 3600


def mountains(longitude: NDArray[np.float64], latitude: NDArray[np.float64]) -> NDArray[np.float32]:
    x, y = 77_000 * (longitude - WEST), 111_000 * (NORTH - latitude)
    waves = ((500, 1300, 0.3), (120, 410, 1.9), (25, 130, 4.1), (4, 47, 2.6))
    relief = sum(size * np.sin((x * np.cos(turn) + y * np.sin(turn)) / length + turn) for size, length, turn in waves)
    return np.asarray(1500 + relief, np.float32)


def write_tile(path: Path, column: int, row: int) -> None:
    transform = Affine(STEP, 0, WEST + column * SIDE * STEP, 0, -STEP, NORTH - row * SIDE * STEP)
    heights = mountains(*(transform * np.meshgrid(np.arange(SIDE) + 0.5, np.arange(SIDE) + 0.5)))
    options = {"driver": "GTiff", "count": 1, "dtype": "float32", "crs": "EPSG:4326", "compress": "deflate"}
    with rasterio.open(path, "w", width=SIDE, height=SIDE, transform=transform, **options) as tile:
        tile.write(heights, 1)


def main() -> None:
    folder = Path(sys.argv[1])
    (folder / "tiles").mkdir(parents=True)
    paths = [folder / "tiles" / f"{row}-{column}.tif" for row in range(2) for column in range(2)]
    for number, path in enumerate(paths):
        write_tile(path, number % 2, number // 2)
    whole, transform = merge(paths)

    # Bands of 60 m across each seam, resampled to 5 m in the projection that the terrain has.
    local = f"+proj=aeqd +lat_0={NORTH - SIDE * STEP} +lon_0={WEST + SIDE * STEP} +datum=WGS84"
    points = []
    for width, height in ((12, 4000), (2800, 12)):
        target, heights = Affine(5, 0, -2.5 * width, 0, -5, 2.5 * height), np.zeros((height, width), np.float32)
        grids = {"src_transform": transform, "src_crs": "EPSG:4326", "dst_transform": target, "dst_crs": local}
        reproject(whole[0], heights, resampling=Resampling.cubic, XSCALE=1, YSCALE=1, **grids)
        for row, column in list(np.ndindex(height, width))[::37]:
            east, north = target * (column + 0.5, row + 0.5)
            points.append([east, -north, float(heights[row, column])])

    # Lines of 300 km in every direction, from the middle and from 400 km off it.
    geod, lines = pyproj.Geod(ellps="WGS84"), []
    for bearing in range(0, 360, 30):
        for away in (0, 400_000):
            longitude, latitude, _ = geod.fwd(WEST, NORTH, bearing, away)
            end = geod.fwd(longitude, latitude, bearing + 100, 300_000)
            lines.append([latitude, longitude, end[1], end[0]])
    (folder / "mosaic.json").write_text(json.dumps({"seams": points, "lines": lines}))


if __name__ == "__main__":
    main()
