"""The outlines of clusters on the globe, as GeoJSON."""

import json
from typing import Any

import numpy as np
import shapely
from shapely.affinity import translate

from dctree._arrays import Floats, Indices
from dctree._metrics import globe
from dctree._model.labelling import Labelling
from dctree._view.palette import PALETTE

_CELLS = 64  # across a node. Rows count by their cells, and the outline keeps clear of those
_FINEST = 1e-5  # degrees, about a metre
_GAP = 6  # times a usual gap between rows: a wider one is left out of the outline


def geojson(found: Labelling) -> dict[str, Any]:
    """Return a feature for each cluster. Each of its nodes has an outline around all its rows."""
    model, features = found.model, []
    for label, slots in enumerate(found.members()):
        places, parts = model.table.values[model.rows.position[slots], :2], found.parts[slots]
        own = np.unique(parts) if len(found.nodes) > found.n_clusters else [label]
        shape = shapely.union_all([_outline(*places[parts == part].T) for part in own])
        properties = {
            "cluster": label,
            "name": found.names[label],
            "size": found.sizes[label].item(),
            "fill": PALETTE[found.colours[label]],
        }
        geometry = json.loads(shapely.to_geojson(shapely.orient_polygons(shape)))
        features.append({"type": "Feature", "geometry": geometry, "properties": properties})
    return {"type": "FeatureCollection", "features": features}


def _outline(latitude: Floats, longitude: Floats) -> shapely.Geometry:
    """Return an outline in degrees, cut in two where it crosses the date line."""
    longitude = globe.east_of(globe.western_edge(longitude) - _FINEST, longitude)
    corner = np.array([longitude.min(), latitude.min()])
    cell = max(np.ptp(longitude) / _CELLS, np.ptp(latitude) / _CELLS, 10 * _FINEST)
    x, y = (np.rint((it - it.min()) / cell).astype(int) for it in (longitude, latitude))
    cells = np.divmod(np.flatnonzero(np.bincount(x * (_CELLS + 1) + y)), _CELLS + 1)
    shape = shapely.transform(_alpha_shape(np.transpose(cells)), lambda it: corner + cell * it)
    world = shapely.box(-180, -90, 180, 90)
    turns = (shapely.intersection(translate(shape, -360 * turn), world) for turn in range(3))
    pieces = shapely.get_parts(list(turns))
    return shapely.union_all(pieces[shapely.area(pieces) > 0], grid_size=_FINEST / 10)


def _alpha_shape(cells: Indices) -> shapely.Geometry:
    """Join points that lie close, and add a margin. Far ones stay islands."""
    points = shapely.MultiPoint(cells)
    edges, triangles = (
        shapely.get_parts(shapely.delaunay_triangles(points, only_edges=it)) for it in (True, False)
    )
    lengths = shapely.length(edges)
    most = _GAP * np.quantile(lengths, 0.25) if len(edges) else 0
    area = shapely.coverage_union_all(triangles[shapely.length(triangles) <= 2.5 * most])
    shapely.prepare(area)
    others = np.r_[edges[lengths <= most], shapely.get_parts(points)]
    whole = shapely.GeometryCollection([area, *others[~shapely.covers(area, others)]])
    return whole.buffer(1, quad_segs=2).simplify(0.15)
