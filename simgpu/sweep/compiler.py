"""Compiling the points of a sweep, many of which differ only in what no compiler reads."""

import hashlib
from dataclasses import replace
from operator import attrgetter

import numpy as np

from simgpu.kernel import compile_workload
from simgpu.kernel.chip import COMPILED_KEYS
from simgpu.kernel.workload import Workload
from simgpu.spec.scenario import RandomInit, Scenario

#: About this much is kept. After that, only the latest workload is.
KEPT_BYTES = 2**25
#: Roughly, in Python objects.
INSTRUCTION_BYTES, WORKLOAD_BYTES = 500, 20_000


class Compiler:
    """It lasts for one sweep, so the next one sees a header that has been edited."""

    def __init__(self) -> None:
        #: The scenario keeps alive the arrays that its key names.
        self._kept: dict[str, tuple[Scenario, Workload]] = {}
        self._bytes = 0

    def known(self, scenario: Scenario) -> Workload | None:
        _, workload = self._kept.get(_key(scenario), (None, None))
        return workload

    def compile(self, scenario: Scenario) -> Workload:
        if (key := _key(scenario)) not in self._kept:
            workload = compile_workload(scenario)
            if self._bytes > KEPT_BYTES:
                self._kept.popitem()
            self._bytes += _own_bytes(workload, scenario)
            self._kept[key] = scenario, workload
        return self._kept[key][1]


def _key(scenario: Scenario) -> str:
    """Made from text, since 1 and 1.0 are equal but compile differently."""
    buffers = [
        (replace(buffer, init=0), id(buffer.init))
        if isinstance(buffer.init, np.ndarray)
        else buffer
        for buffer in scenario.buffers
    ]
    is_random = any(isinstance(buffer.init, RandomInit) for buffer in scenario.buffers)
    seed, chip = scenario.seed if is_random else None, attrgetter(*COMPILED_KEYS)(scenario.gpu)
    text = repr((scenario.kernels, buffers, scenario.params, seed, chip))
    return hashlib.sha256(text.encode()).hexdigest()


def _own_bytes(workload: Workload, scenario: Scenario) -> int:
    given = {id(buffer.init) for buffer in scenario.buffers}
    made = [buffer.init for buffer in workload.buffers if id(buffer.init) not in given]
    arrays = sum(init.nbytes for init in made if isinstance(init, np.ndarray))
    instructions = sum(len(launch.program.instructions) for launch in workload.launches)
    return WORKLOAD_BYTES + instructions * INSTRUCTION_BYTES + arrays
