"""The coordinate systems of the samples. Many are used far from where they are at true scale."""

from typing import NamedTuple


class Site(NamedTuple):
    """A coordinate system, and the longitude and latitude of a grid in it, in the system's own angular unit."""

    system: str
    longitude: float
    latitude: float


MOON = "+R=1737400"
MARS = "+a=3396190 +b=3376200"
WGS84 = "+datum=WGS84"

SITES = [
    # Geographic systems: other datums, grads, longitudes past 180, and other bodies.
    Site("EPSG:4326", 7.6, 45.9),
    Site("EPSG:4326", 200.0, -78.0),
    Site("EPSG:4267", -105.0, 40.0),
    Site("EPSG:4807", 1.0, 52.0),
    Site("ESRI:104905", 226.0, 18.0),
    Site("IAU_2015:30100", 23.0, -60.0),
    Site("IAU_2015:29900", 3.0, 65.0),
    # Survey grids in metres, feet, chains and links.
    Site("EPSG:32633", 15.0, 45.0),
    Site("EPSG:32719", -70.0, -33.0),
    Site("EPSG:32633", 35.0, 20.0),
    Site("EPSG:26710", -122.2, 46.2),
    Site("EPSG:2227", -122.0, 37.5),
    Site("EPSG:2222", -110.0, 33.0),
    Site("EPSG:23303", -89.0, 42.0),
    Site("EPSG:2314", -61.3, 10.5),
    Site("EPSG:3140", 178.0, -17.8),
    Site("EPSG:29871", 115.0, 5.0),
    Site("EPSG:27700", -5.0, 56.8),
    Site("EPSG:2056", 7.7, 46.0),
    Site("EPSG:28992", 5.4, 52.2),
    Site("EPSG:27572", 1.0, 50.0),
    Site("EPSG:5186", 127.0, 37.5),
    Site("EPSG:5514", 15.0, 50.0),
    Site("EPSG:27200", 170.1, -43.6),
    Site("EPSG:3375", 102.0, 4.0),
    Site("EPSG:2053", 29.0, -26.0),
    # Projections of continents and of the world.
    Site("EPSG:3857", 9.0, 60.0),
    Site("EPSG:3857", -78.0, -1.0),
    Site("ESRI:102100", 9.0, 60.0),
    Site("EPSG:3395", 20.0, -50.0),
    Site("EPSG:3994", 170.0, -20.0),
    Site("EPSG:4087", 10.0, 55.0),
    Site("EPSG:6933", 10.0, 65.0),
    Site("EPSG:3035", -19.0, 64.0),
    Site("EPSG:3034", 25.0, 52.0),
    Site("EPSG:5070", -81.0, 22.0),
    Site("EPSG:3978", -100.0, 63.0),
    Site("EPSG:3413", -40.0, 89.99),
    Site("EPSG:3031", 60.0, -62.0),
    Site("EPSG:32661", 10.0, 65.0),
    Site("EPSG:27704", 140.0, 35.0),
    Site("EPSG:5880", -70.0, -10.0),
    Site("EPSG:8857", 100.0, 50.0),
    Site("ESRI:54009", 100.0, 50.0),
    Site("ESRI:54030", 100.0, 52.0),
    Site("ESRI:54003", 100.0, 50.0),
    Site("ESRI:54017", 100.0, 60.0),
    Site("ESRI:102005", -100.0, 60.0),
    # User-defined projections.
    Site("+proj=sinu +R=6371007.181", 100.0, 40.0),
    Site(f"+proj=tmerc +lon_0=10 +k=0.95 +x_0=100000 +units=ft {WGS84}", 30.0, 40.0),
    Site(f"+proj=lcc +lat_0=40 +lat_1=30 +lat_2=60 +lon_0=10 +y_0=900000 +units=km {WGS84}", 15.0, 45.0),
    Site(f"+proj=lcc +lat_0=40 +lat_1=40 +k_0=0.98 +lon_0=10 +x_0=2000000 +units=us-ft {WGS84}", 15.0, 60.0),
    Site(f"+proj=aea +lat_0=0 +lat_1=-18 +lat_2=-36 +lon_0=132 +units=yd {WGS84}", 140.0, -55.0),
    Site(f"+proj=merc +lat_ts=45 +to_meter=2.5 {WGS84}", 15.0, 10.0),
    Site(f"+proj=stere +lat_0=40 +lon_0=10 {WGS84}", 50.0, 20.0),
    Site(f"+proj=sterea +lat_0=40 +lon_0=10 {WGS84}", 35.0, 30.0),
    Site(f"+proj=aeqd +lat_0=40 +lon_0=10 {WGS84}", 60.0, 20.0),
    Site(f"+proj=cea +lat_ts=20 {WGS84}", 60.0, 50.0),
    Site(f"+proj=omerc +lat_0=40 +lonc=10 +alpha=30 +gamma=30 {WGS84}", 35.0, 30.0),
    Site("+proj=utm +zone=33 +south +a=6378300 +rf=297", 33.0, -20.0),
    Site("+proj=ortho +lat_0=40 +lon_0=10 +R=6371000", 40.0, 20.0),
    Site("+proj=gnom +lat_0=40 +lon_0=10 +R=6371000", 30.0, 20.0),
    Site(f"+proj=stere +lat_0=-90 {MOON}", 30.0, -65.0),
    Site(f"+proj=eqc +lat_ts=20 +lon_0=180 {MOON}", 150.0, 50.0),
    Site(f"+proj=eqc {MARS}", 137.0, -40.0),
    Site(f"+proj=laea +lat_0=90 {MARS}", 137.0, 50.0),
]

# Vertical systems in metres, feet and US survey feet, and one of depths.
VERTICAL_CODES = [5773, 5703, 6360, 8228, 5702, 8050, 5715]

# The metres in each unit that a band may name.
BAND_UNITS = {
    "m": 1.0,
    "metre": 1.0,
    "Meters": 1.0,
    "cm": 0.01,
    "mm": 0.001,
    "decimetres": 0.1,
    "km": 1000.0,
    "ft": 0.3048,
    "foot": 0.3048,
    "feet": 0.3048,
    "US survey foot": 1200 / 3937,
}
