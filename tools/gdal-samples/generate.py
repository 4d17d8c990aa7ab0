"""Writes elevation files with GDAL into a folder, with a truth.json of what GDAL and PROJ read from them.

The terrain crate's `gdal` test compares Orogen with that. Every run writes the same files.
"""

import json
import math
import os
import random
import sys
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pyproj
import rasterio
import rasterio.shutil
from numpy.typing import NDArray
from rasterio.enums import ColorInterp
from rasterio.transform import Affine

from systems import BAND_UNITS, SITES, VERTICAL_CODES, Site

# Each way to store a grid and its coordinate system, with its GDAL driver and extension.
CONTAINERS = {
    "keys": ("GTiff", "tif"),
    "cog": ("COG", "tif"),
    "aux": ("GTiff", "tif"),
    "WKT1_GDAL": ("GTiff", "tif"),
    "WKT1_ESRI": ("GTiff", "tif"),
    "WKT2_2019": ("PNG", "png"),
    "png": ("PNG", "png"),
    "asc": ("AAIGrid", "asc"),
    "bil": ("EHdr", "bil"),
    "envi": ("ENVI", "raw"),
}
CODECS = ["NONE", "LZW", "DEFLATE", "ZSTD", "LZMA", "PACKBITS", "LERC", "LERC_DEFLATE", "LERC_ZSTD"]
TYPES = ["uint8", "int8", "uint16", "int16", "uint32", "int32", "float32", "float64"]


@dataclass
class Sample:
    """How one file is written."""

    site: Site
    container: str = "keys"
    dtype: str = "float32"
    size: tuple[int, int] = (37, 29)
    vertical: int | None = None
    unit: str | None = None
    scale: tuple[float, float] = (1.0, 0.0)
    voids: str = "none"
    orientation: str = "north"
    bands: int = 1
    is_point: bool = False
    has_overviews: bool = False
    is_flat: bool = False
    options: dict[str, Any] = field(default_factory=dict)


def tiff_options(rng: random.Random, codec: str, dtype: str) -> dict[str, Any]:
    """Creation options for a GeoTIFF with this codec."""
    options: dict[str, Any] = {
        "compress": codec,
        "bigtiff": rng.choice(["NO", "YES"]),
        "endianness": rng.choice(["LITTLE", "BIG"]),
        "interleave": rng.choice(["PIXEL", "BAND"]),
        "geotiff_version": rng.choice(["AUTO", "1.1"]),
    }
    options |= rng.choice([{}, {"blockysize": 8}, {"tiled": True, "blockxsize": 16, "blockysize": 16}])
    if codec in ("LZW", "DEFLATE", "ZSTD", "LZMA"):
        options["predictor"] = rng.choice([1, 2, 3] if "float" in dtype else [1, 2])
    if codec.startswith("LERC"):
        options |= {"max_z_error": rng.choice([0, 0.01]), "endianness": "LITTLE"}
    return options


def varied(rng: random.Random, site: Site, container: str, codec: str, dtype: str | None = None) -> Sample:
    """A sample whose other properties are drawn from those that its container can hold."""
    driver = CONTAINERS[container][0]
    types = {"PNG": ["uint8", "uint16"], "GTiff": TYPES, "COG": TYPES}.get(driver, ["int16", "uint16", "float32"])
    sample = Sample(site, container, dtype or rng.choice(types))
    voids = ["none", "nodata", "msk"]
    if "float" in sample.dtype and driver != "AAIGrid":
        voids.append("nan")
    if container in ("keys", "cog"):
        voids += ["mask", "alpha"] if sample.dtype in ("uint8", "uint16") else ["mask"]
        sample.is_point = rng.random() < 0.3
    sample.voids = rng.choice(voids)
    if site.system.startswith("EPSG") and container not in ("asc", "bil", "envi") and rng.random() < 0.5:
        sample.vertical = rng.choice(VERTICAL_CODES)
    elif rng.random() < 0.5:
        sample.unit = rng.choice(list(BAND_UNITS))
    sample.scale = rng.choice([(1.0, 0.0), (1.0, 0.0), (0.1, -50.0), (2.5, 0.0), (1.0, 300.0)])
    if driver in ("GTiff", "COG", "PNG"):
        sample.orientation = rng.choice(["north", "north", "south", "west", "rotated"])
    if driver == "GTiff":
        sample.options = tiff_options(rng, codec, sample.dtype)
        sample.has_overviews = container == "keys" and rng.random() < 0.3
        sample.bands = 2 if sample.voids != "alpha" and rng.random() < 0.2 else 1
    elif driver == "COG":
        sample.options = {"compress": codec.replace("PACKBITS", "LZW"), "blocksize": 16, "overview_count": 1}
    return sample


def samples() -> Iterator[Sample]:
    """Every coordinate system in every container, every codec with every type, and some special cases."""
    rng = random.Random(2026)
    for site in SITES:
        for container in CONTAINERS:
            yield varied(rng, site, container, rng.choice(CODECS))
    utm = Site("EPSG:32633", 15.0, 45.0)
    for codec in CODECS:
        for dtype in TYPES:
            yield varied(rng, utm, "keys", codec, dtype)
        yield Sample(utm, dtype="uint8", voids="alpha", options={"compress": codec})
        yield Sample(utm, voids="nan", bands=3, options={"compress": codec, "interleave": "PIXEL"})
        yield Sample(utm, size=(600, 520), is_flat=True, options={"compress": codec, "blockysize": 520})
    sparse = {"sparse_ok": True, "tiled": True, "blockxsize": 16, "blockysize": 16}
    for dtype, voids in [("int16", "nodata"), ("float32", "nan"), ("uint16", "alpha"), ("uint16", "mask")]:
        yield Sample(utm, dtype=dtype, voids=voids, options=sparse)
    yield Sample(utm, dtype="uint16", options={"nbits": 12})
    yield Sample(utm, dtype="float32", options={"nbits": 16})
    yield Sample(utm, dtype="int64", options={"compress": "DEFLATE", "predictor": 2})
    yield Sample(utm, dtype="uint16", options={"photometric": "MINISWHITE"})
    yield Sample(utm, dtype="uint8", is_flat=True, options={"compress": "JPEG"})
    yield Sample(Site("EPSG:2227", -122.0, 37.5), vertical=6360, options={"geotiff_keys_flavor": "ESRI_PE"})
    for interleave in ["BSQ", "BIL", "BIP"]:
        yield Sample(utm, "envi", bands=2, options={"interleave": interleave})


def system_of(sample: Sample) -> pyproj.CRS:
    return pyproj.CRS(sample.site.system + (f"+{sample.vertical}" if sample.vertical else ""))


def well_known_text(system: pyproj.CRS, dialect: str) -> str:
    """The system in this dialect, or in the first edition of version 2 if the dialect cannot describe it."""
    try:
        return system.to_wkt(dialect, pretty=dialect != "WKT1_ESRI")
    except pyproj.exceptions.CRSError:
        return system.to_wkt("WKT2_2015")


def transform_of(sample: Sample) -> Affine:
    """A transform with cells of a few metres, centred on the sample's site."""
    system = pyproj.CRS(sample.site.system)
    to_map = pyproj.Transformer.from_crs(system.geodetic_crs, system, always_xy=True)
    middle = to_map.transform(sample.site.longitude, sample.site.latitude)
    step = 0.0005 if system.is_geographic else 20 / system.axis_info[0].unit_conversion_factor
    turn = {
        "north": Affine.identity(),
        "south": Affine.scale(1, -1),
        "west": Affine.scale(-1, 1),
        "rotated": Affine.rotation(25),
    }[sample.orientation]
    aspect = 1.0 if sample.container == "asc" else 1.5
    centre = Affine.translation(-sample.size[0] / 2, -sample.size[1] / 2)
    return Affine.translation(*middle) * turn * Affine.scale(step, -aspect * step) * centre


def write(sample: Sample, path: Path) -> None:
    """Builds the dataset in memory, and has the container's driver copy it."""
    width, height = sample.size
    rows, columns = np.mgrid[:height, :width]
    hills = 60 + 40 * np.sin(columns * 0.3) * np.cos(rows * 0.2) + rows * 0.5
    levels = np.full_like(hills, 70) if sample.is_flat else hills if "8" in sample.dtype else hills * 17.3
    values = (levels - (90 if sample.dtype.startswith("int") else 0)).astype(sample.dtype)
    is_void = ((columns < 18) & (rows < 17) | (columns * 3 + rows == 100)) & (sample.voids != "none")
    nodata = {"nodata": 0 if sample.dtype[0] == "u" else -127, "nan": math.nan}.get(sample.voids)
    values[is_void] = 0 if nodata is None else nodata

    has_prj = sample.container.startswith("WKT")
    system = system_of(sample)
    count = sample.bands + (sample.voids == "alpha")
    profile = {"width": width, "height": height, "count": count, "dtype": sample.dtype, "nodata": nodata}
    crs = None if has_prj else rasterio.CRS.from_user_input(sample.site.system if not sample.vertical else system)
    options = dict(sample.options)
    if sample.container == "aux":
        options["profile"] = "BASELINE"
    if has_prj:
        options["worldfile" if path.suffix == ".png" else "tfw"] = "YES"
        options |= {} if path.suffix == ".png" else {"profile": "BASELINE"}
        path.with_suffix(".prj").write_text(well_known_text(system, sample.container))

    with rasterio.open("", "w+", driver="MEM", crs=crs, transform=transform_of(sample), **profile) as source:
        for band in range(sample.bands):
            source.write(values if band == 0 else values[::-1], band + 1)
        valid: NDArray[np.uint8] = np.where(is_void, 0, 255).astype("uint8")
        if sample.voids == "alpha":
            source.write(valid.astype(sample.dtype) * (257 if sample.dtype == "uint16" else 1), 2)
            source.colorinterp = [ColorInterp.gray, ColorInterp.alpha]
        if sample.voids in ("mask", "msk"):
            source.write_mask(valid)
        source.scales = [sample.scale[0]] + [7.0] * (count - 1)
        source.offsets = [sample.scale[1]] + [7.0] * (count - 1)
        if sample.unit:
            source.units = [sample.unit] * count
        if sample.is_point:
            source.update_tags(AREA_OR_POINT="Point")
        with rasterio.Env(GDAL_TIFF_INTERNAL_MASK=sample.voids == "mask" or sample.container == "cog"):
            rasterio.shutil.copy(source, path, driver=CONTAINERS[sample.container][0], **options)
    if has_prj:
        # Leave the world file as the only source of the transform.
        aux = Path(f"{path}.aux.xml")
        if aux.exists():
            aux.write_text("".join(it for it in aux.read_text().splitlines(True) if "<GeoTransform>" not in it))
    if sample.has_overviews:
        with rasterio.open(path, "r+") as dataset:
            dataset.build_overviews([2, 4])


def truth(sample: Sample, path: Path) -> dict[str, Any]:
    """What GDAL reads from the file, with its cells measured along geodesics. Rows and columns are north up."""
    with rasterio.open(path) as dataset:
        stored = dataset.read(1, masked=True).astype("float64").filled(math.nan)
        heights = stored * dataset.scales[0] + dataset.offsets[0]
        transform, unit = dataset.transform, dataset.units[0]
        # GDAL does not read a .prj beside a TIFF or a PNG, though ArcGIS and QGIS users keep them.
        system = pyproj.CRS(
            dataset.crs.to_wkt(version="WKT2_2019") if dataset.crs else path.with_suffix(".prj").read_text()
        )
    vertical = [axis for axis in system.axis_info if axis.direction in ("up", "down")]
    heights *= BAND_UNITS[unit] if unit else vertical[0].unit_conversion_factor if vertical else 1.0
    heights *= -1 if vertical and vertical[0].direction == "down" else 1

    flat = system.to_2d()
    geodetic, geod, meridian = flat.geodetic_crs, flat.get_geod(), flat.prime_meridian
    assert geodetic and geod and meridian
    to_angles = pyproj.Transformer.from_crs(flat, geodetic, always_xy=True)
    degrees = math.degrees(geodetic.axis_info[0].unit_conversion_factor)
    east_of_greenwich = math.degrees(meridian.longitude * float(meridian.unit_conversion_factor))

    def place(column: float, row: float) -> tuple[float, float]:
        longitude, latitude = to_angles.transform(*(transform * (column, row)))
        return longitude * degrees + east_of_greenwich, latitude * degrees

    x, y = sample.size[0] / 2, sample.size[1] / 2
    cell = [geod.inv(*place(x - dx, y - dy), *place(x + dx, y + dy))[2] for dx, dy in [(0.5, 0.0), (0.0, 0.5)]]
    columns, rows = (-1 if transform.a < 0 else 1), (-1 if transform.e > 0 else 1)
    first = place(x - columns * (x - 0.5), y - rows * (y - 0.5))
    return {
        "file": path.name,
        "about": repr(sample),
        "size": sample.size,
        "cell_size": cell,
        "first_sample": {"longitude": first[0], "latitude": first[1]},
        "heights": [None if math.isnan(it) else round(it, 6) for it in heights[::rows, ::columns].ravel().tolist()],
    }


def main() -> None:
    os.environ["PROJ_IGNORE_CELESTIAL_BODY"] = "YES"
    warnings.simplefilter("ignore", rasterio.errors.NotGeoreferencedWarning)
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    truths = []
    for number, sample in enumerate(samples()):
        path = folder / f"{number:03}.{CONTAINERS[sample.container][1]}"
        write(sample, path)
        truths.append(truth(sample, path))
    (folder / "truth.json").write_text(json.dumps(truths))
    print(f"GDAL {rasterio.__gdal_version__} wrote {len(truths)} files to {folder}", file=sys.stderr)


if __name__ == "__main__":
    main()
