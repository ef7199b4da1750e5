"""All that differs by metric: valid rows, units, the space to search, volumes and centres."""

from dctree._metrics.metric import LogVolumes, Metric, SparseGraph, metric_for
from dctree._metrics.spaces import MetricLike

__all__ = ["LogVolumes", "Metric", "MetricLike", "SparseGraph", "metric_for"]
