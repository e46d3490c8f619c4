"""The names that plain Python takes from the compiled engine."""

from simgpu.machine.core.arena import Arena as Arena
from simgpu.machine.core.clock import Clock as Clock
from simgpu.machine.core.clock import Component as Component
from simgpu.machine.core.constants import NO_TIME as NO_TIME
from simgpu.machine.core.constants import to_cycles as to_cycles
from simgpu.machine.core.constants import to_ticks as to_ticks
from simgpu.machine.core.link import Link as Link
from simgpu.machine.core.meter import Meter as Meter
from simgpu.machine.core.tracer import Sample as Sample
from simgpu.machine.core.tracer import Tracer as Tracer
from simgpu.machine.dram.controller import Controller as Controller
from simgpu.machine.interconnect.crossbar import Crossbar as Crossbar
from simgpu.machine.interconnect.tlb import Tlb as Tlb
from simgpu.machine.l2.cached import CachedSlice as CachedSlice
from simgpu.machine.l2.lookahead import SliceLookahead as SliceLookahead
from simgpu.machine.l2.open import OpenSlice as OpenSlice
from simgpu.machine.l2.open import SliceRequest as SliceRequest
from simgpu.machine.l2.paired import PairedSlice as PairedSlice
from simgpu.machine.l2.slice import Slice as Slice
from simgpu.machine.l2.uncached import UncachedSlice as UncachedSlice
from simgpu.machine.memory.addresses import AddressMap as AddressMap
from simgpu.machine.memory.backing import Backing as Backing
from simgpu.machine.sm.dispatcher import Dispatcher as Dispatcher
from simgpu.machine.sm.fault import Fault as Fault
from simgpu.machine.sm.kernel import Kernel as Kernel
from simgpu.machine.sm.probes import arm_probes as arm_probes
from simgpu.machine.sm.probes import count_progress as count_progress
from simgpu.machine.sm.probes import earliest_fault as earliest_fault
from simgpu.machine.sm.probes import is_stuck as is_stuck
from simgpu.machine.sm.probes import live_warps as live_warps
from simgpu.machine.sm.sm import Sm as Sm
from simgpu.machine.sm.warp import STALL_REASONS as STALL_REASONS
from simgpu.machine.values.actions import COLLECTIVES as COLLECTIVES
from simgpu.machine.values.actions import LANE_FUNCTIONS as LANE_FUNCTIONS
from simgpu.machine.values.code import Code as Code

BUILT_FROM: str
