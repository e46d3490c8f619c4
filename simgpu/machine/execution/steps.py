"""What the steps do that concern one warp alone. Whoever runs the warp decides when."""

import cython

if not cython.compiled:
    from simgpu.machine.engine.builtins import lowest_bit
    from simgpu.machine.engine.constants import NONE, TICK_BITS
    from simgpu.machine.engine.types import Mask, Time, Word
    from simgpu.machine.execution.actions import (
        BLOCK_INDEX,
        BRANCH_IF,
        JUMP,
        SM_INDEX,
        THREAD_INDEX,
    )
    from simgpu.machine.execution.arithmetic import compute_result
    from simgpu.machine.execution.constants import GLOBAL, LANES, LINE_BITS
    from simgpu.machine.execution.fault import DIVISION_BY_ZERO
    from simgpu.machine.execution.homes import Homes
    from simgpu.machine.execution.kinds import ATOMIC
    from simgpu.machine.execution.locator import ADDRESSES, Locator
    from simgpu.machine.execution.repeats import look_for_repeat, note_buffers
    from simgpu.machine.execution.structs import Operands, Step
    from simgpu.machine.execution.values.formats import decode
    from simgpu.machine.execution.warp import RESULT_ROW, Warp, scratch_row

#: Any other loop that reads memory gives turns this many times less often, so that none can starve.
PLAIN_PATIENCE = cython.declare(cython.const[cython.int], 256)


@cython.cfunc
@cython.inline
def compute_step(warp: Warp, step: cython.pointer[Step], operands: Operands) -> cython.bint:
    """Return False if the warp fails."""
    if step.divides:
        zeros = warp.active & ~warp.lanes_where(step, 1)
        if zeros:
            return warp.fail(lowest_bit(zeros), DIVISION_BY_ZERO, NONE, 0)
    compute_result(warp, step, operands)
    warp.go_to(warp.pc + 1)
    return True


@cython.cfunc
def tell_position(warp: Warp, step: cython.pointer[Step]) -> cython.void:
    if step.action == THREAD_INDEX:
        answer(warp, step, warp.first_thread, 1)
    elif step.action == BLOCK_INDEX:
        answer(warp, step, warp.told_index, 0)
    elif step.action == SM_INDEX:
        answer(warp, step, warp.sm_number, 0)
    else:
        answer(warp, step, warp.active, 0)


@cython.cfunc
def tell_clock(warp: Warp, step: cython.pointer[Step], now: Time) -> cython.void:
    answer(warp, step, decode(now >> TICK_BITS, step.format), 0)
    # A loop that watches the clock is not stuck, though its registers may repeat.
    warp.search.probes_left = 0


@cython.cfunc
@cython.inline
def answer(
    warp: Warp, step: cython.pointer[Step], value: Word, stride: cython.short
) -> cython.void:
    warp.write_linear(warp.registers + step.targets[0], value, stride, warp.active)
    warp.go_to(warp.pc + 1)


@cython.cfunc
def tell_slices(
    warp: Warp, step: cython.pointer[Step], locator: Locator, homes: Homes
) -> cython.bint:
    """Return False if the warp fails."""
    if not locator.locate(warp, step):
        return False
    row = scratch_row(RESULT_ROW)
    for lane in range(LANES):
        is_global = locator.lanes[GLOBAL] >> lane & 1
        row[lane] = homes.slice_of(ADDRESSES[lane] >> LINE_BITS) if is_global else NONE
    warp.write(warp.registers + step.targets[0], row, warp.active)
    warp.go_to(warp.pc + 1)
    return True


@cython.cfunc
@cython.inline
def pass_access(warp: Warp, step: cython.pointer[Step], locator: Locator) -> cython.void:
    """Go on from an access that has been located and issued."""
    if step.target_count:
        warp.polled, warp.last_poll = True, warp.pc
        warp.watched |= step.is_strong
    if warp.search.probes_left:
        note_buffers(warp, step, locator.buffers)
    warp.go_to(warp.pc + 1)


@cython.cfunc
@cython.inline
def lanes_taken(warp: Warp, step: cython.pointer[Step]) -> Mask:
    if step.action == JUMP:
        return warp.active
    chosen = warp.lanes_where(step, 0)
    return chosen if step.action == BRANCH_IF else warp.active & ~chosen


@cython.cfunc
@cython.inline
def closes_loop(step: cython.pointer[Step]) -> cython.bint:
    return step.destination <= step.index


@cython.cfunc
@cython.inline
def take_branch(warp: Warp, step: cython.pointer[Step], taken: Mask, now: Time) -> cython.void:
    warp.branch(taken, step.destination)
    if not (taken and closes_loop(step)):
        return
    warp.loop_end = step.index
    if not step.yields:
        return
    if warp.asleep and warp.alarm <= now:
        wake_lanes(warp)
    if share_warp(warp, taken) and warp.search.probes_left:
        look_for_repeat(warp)


@cython.cfunc
@cython.inline
def share_warp(warp: Warp, looping: Mask) -> cython.bint:
    """A loop that polls memory gives the waiting lanes turns. Return False while one is owed."""
    may_yield: cython.bint = warp.waiting != 0 and warp.polled and warp.spins_per_turn > 0
    patience = warp.spins_per_turn * (1 if seems_to_spin(warp) else PLAIN_PATIENCE)
    warp.polled = warp.watched = False
    if not may_yield:
        return True
    warp.spins += 1
    # ptxas puts a YIELD into a loop that retries an atomic.
    retries: cython.bint = warp.code.steps[warp.last_poll].kind == ATOMIC
    # If the lanes that looped have just had their turn, the lowest must now have a pass.
    if (warp.spins < patience and not retries) or not warp.active & looping:
        return False
    warp.give_turn(retries)
    return True


@cython.cfunc
@cython.inline
def seems_to_spin(warp: Warp) -> cython.bint:
    """ptxas takes it that plain loads bring no news, unless a fence comes between them."""
    return warp.watched or warp.code.orders_memory or not warp.code.is_disassembled


@cython.cfunc
def fall_asleep(warp: Warp, alarm: Time) -> cython.void:
    """Other lanes run meanwhile. A warp has one alarm, as a sleep may be shorter than it asks."""
    warp.alarm = min(warp.alarm, alarm) if warp.asleep else alarm
    warp.asleep |= warp.suspend(warp.pc + 1)
    if warp.spins_per_turn:
        warp.run_lowest()


@cython.cfunc
def wake_lanes(warp: Warp) -> cython.void:
    warp.resume(warp.asleep)
    warp.asleep, warp.search.has_woken = 0, True
