"""All that differs by metric: valid rows, units, the space to search, volumes and centres."""

from dctree._metrics.metric import Metric, metric_for
from dctree._metrics.spaces import MetricLike

__all__ = ["Metric", "MetricLike", "metric_for"]
