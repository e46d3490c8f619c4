"""Which cluster each SM is in, and so which half of L2 is near it."""

import json
from functools import cache
from importlib.resources import files

from simgpu.errors import ScenarioError
from simgpu.spec.gpu import Gpu


def sm_clusters(gpu: Gpu) -> list[int]:
    """By SM, in the order in which SMs get their first blocks."""
    if name := gpu.interconnect.cluster_map:
        measured = read_map(name, "clusters", "interconnect.cluster_map")
        if len(measured) == gpu.sm.count and fullest(measured) == gpu.interconnect.sms_per_cluster:
            return measured
    count = -(-gpu.sm.count // gpu.interconnect.sms_per_cluster)
    return [number % count for number in range(gpu.sm.count)]


def fullest(clusters: list[int]) -> int:
    return max(map(clusters.count, set(clusters)))


def sm_halves(clusters: list[int]) -> list[int]:
    """By SM. A cluster lies in one half, unless the clusters cannot be shared out evenly."""
    groups = clusters if max(clusters) % 2 else range(len(clusters))
    return [group % 2 for group in groups]


@cache
def read_map(name: str, part: str, key: str) -> list[int]:
    path = files("simgpu") / "bundled" / "configs" / "maps" / f"{name}.json"
    parts: dict[str, list[int]] = json.loads(path.read_text()) if path.is_file() else {}
    if part not in parts:
        raise ScenarioError(f"{key}: there is no measured map of {part} named {name!r}")
    return parts[part]
