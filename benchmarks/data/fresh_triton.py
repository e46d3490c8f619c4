"""The sources of the Triton cases among `fresh/` in h200-kernels, which are bundled as PTX."""

import triton
import triton.language as tl


@triton.jit
def routed_product(x, w, tokens, experts, y, width, depth, count, tile: tl.constexpr):
    # Multiplies each tile of tokens, sorted by expert and padded, by that expert's weights.
    slots = tl.program_id(0) * tile + tl.arange(0, tile)
    columns = tl.program_id(1) * tile + tl.arange(0, tile)
    rows = tl.load(tokens + slots)
    real = rows[:, None] < count
    w += tl.load(experts + tl.program_id(0)) * width * depth
    sums = tl.zeros([tile, tile], tl.float32)
    for start in range(0, depth, tile):
        inner = start + tl.arange(0, tile)
        left = tl.load(x + rows[:, None] * depth + inner[None, :], real, 0.0)
        sums = tl.dot(left, tl.load(w + columns[None, :] * depth + inner[:, None]), sums)
    tl.store(y + slots[:, None] * width + columns[None, :], sums, real)


@triton.jit
def dropout_residual(x, bias, residual, y, kept, count, width, rate, seed, block: tl.constexpr):
    # Adds a bias, drops some activations at random, and adds the residual stream.
    at = tl.program_id(0) * block + tl.arange(0, block)
    inside = at < count
    values = tl.load(x + at, inside).to(tl.float32) + tl.load(bias + at % width, inside)
    keep = tl.rand(seed, at) > rate
    values = tl.where(keep, values / (1 - rate), 0.0)
    tl.store(y + at, values + tl.load(residual + at, inside), inside)
    tl.store(kept + at, keep, inside)


@triton.jit
def low_rank_shrink(x, adapters, chosen, y, depth, scale, rank: tl.constexpr, block: tl.constexpr):
    # Projects each token down through its own low-rank adapter, with the depth split over programs.
    token, ranks = tl.program_id(1), tl.arange(0, rank)
    adapter = tl.load(chosen + token)
    if adapter < 0:
        return
    rows = adapters + (adapter * rank + ranks[:, None]) * depth
    sums = tl.zeros([rank], tl.float32)
    for start in range(tl.program_id(0) * block, depth, tl.num_programs(0) * block):
        inner = start + tl.arange(0, block)
        values = tl.load(x + token * depth + inner).to(tl.float32)
        sums += tl.sum(tl.load(rows + inner[None, :]) * values[None, :], 1)
    tl.atomic_add(y + token * rank + ranks, sums * scale)


@triton.jit
def merge_attention(
    parts, log_sums, lengths, out, most_parts, span: tl.constexpr, head: tl.constexpr
):
    # Merges the attention that was computed apart over each span of a sequence's cache.
    row, dims = tl.program_id(0) * tl.num_programs(1) + tl.program_id(1), tl.arange(0, head)
    highest, total, sums = -1e30, 0.0, tl.zeros([head], tl.float32)
    for part in range(tl.cdiv(tl.load(lengths + tl.program_id(0)), span)):
        log_sum = tl.load(log_sums + row * most_parts + part)
        higher = tl.maximum(highest, log_sum)
        fade, weight = tl.exp(highest - higher), tl.exp(log_sum - higher)
        sums = sums * fade + weight * tl.load(parts + (row * most_parts + part) * head + dims)
        highest, total = higher, total * fade + weight
    tl.store(out + row * head + dims, sums / total)


@triton.jit
def retention_states(k, v, decays, states, length, head: tl.constexpr, chunk: tl.constexpr):
    # The decaying state of linear attention at the end of each chunk of a sequence.
    sequence, dims, steps = tl.program_id(0), tl.arange(0, head), tl.arange(0, chunk)
    decay = tl.load(decays + sequence)
    fades = tl.exp2(decay * (chunk - 1 - steps))
    state = tl.zeros([head, head], tl.float32)
    for start in range(0, length, chunk):
        times = sequence * length + start + steps
        keys = tl.load(k + times[None, :] * head + dims[:, None])
        values = tl.load(v + times[:, None] * head + dims[None, :]) * fades[:, None]
        state = tl.dot(keys, values.to(tl.bfloat16), state * tl.exp2(decay * chunk))
        first = (sequence * length + start) // chunk * head
        tl.store(states + (first + dims[:, None]) * head + dims[None, :], state)


@triton.jit
def cost_volume(
    first, second, costs, width, height, channels, reach: tl.constexpr, block: tl.constexpr
):
    # For optical flow, the correlation of two feature maps at each small displacement.
    at, area = tl.program_id(0) * block + tl.arange(0, block), width * height
    across = tl.program_id(1) % (2 * reach + 1) - reach
    down = tl.program_id(1) // (2 * reach + 1) - reach
    x, y = at % width + across, at // width + down
    inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
    sums = tl.zeros([block], tl.float32)
    for channel in range(channels):
        moved = tl.load(second + channel * area + y * width + x, inside, 0.0)
        sums += tl.load(first + channel * area + at) * moved
    tl.store(costs + tl.program_id(1) * area + at, sums / channels)


@triton.jit
def sinkhorn_columns(
    costs, row_duals, column_duals, height, width, blur, tall: tl.constexpr, wide: tl.constexpr
):
    # Half a Sinkhorn iteration for optimal transport: a soft minimum down each column of costs.
    columns = tl.program_id(0) * wide + tl.arange(0, wide)
    highest, total = tl.full([wide], -1e30, tl.float32), tl.zeros([wide], tl.float32)
    for start in range(0, height, tall):
        rows = start + tl.arange(0, tall)
        cost = tl.load(costs + rows[:, None] * width + columns[None, :])
        scores = (tl.load(row_duals + rows)[:, None] - cost) / blur
        higher = tl.maximum(highest, tl.max(scores, 0))
        total = total * tl.exp(highest - higher) + tl.sum(tl.exp(scores - higher[None, :]), 0)
        highest = higher
    tl.store(column_duals + columns, -blur * (highest + tl.log(total / height)))


@triton.jit
def expand_weights(packed, levels, scales, weights, group: tl.constexpr, block: tl.constexpr):
    # Expands 4-bit weights to bf16 through a table of 16 levels, with a scale for each group.
    at = tl.program_id(0) * block + tl.arange(0, block)
    pairs, scale = tl.load(packed + at).to(tl.int32), tl.load(scales + at // (group // 2))
    high, low = tl.load(levels + (pairs >> 4)), tl.load(levels + (pairs & 15))
    out = weights + tl.program_id(0) * 2 * block + tl.arange(0, 2 * block)
    tl.store(out, tl.interleave(high * scale, low * scale))


@triton.jit
def penalise_logits(logits, counts, allowed, penalties, vocabulary, block: tl.constexpr):
    # Lowers the logits of repeated tokens, and rules out those that a grammar's bit mask forbids.
    row, tokens = tl.program_id(1), tl.program_id(0) * block + tl.arange(0, block)
    inside, at = tokens < vocabulary, row * vocabulary + tokens
    scores, seen = tl.load(logits + at, inside), tl.load(counts + at, inside)
    repetition, frequency = tl.load(penalties + 2 * row), tl.load(penalties + 2 * row + 1)
    damped = tl.where(scores > 0, scores / repetition, scores * repetition)
    scores = tl.where(seen > 0, damped - frequency * seen, scores)
    words = tl.load(allowed + row * tl.cdiv(vocabulary, 32) + tokens // 32, inside)
    tl.store(logits + at, tl.where((words >> (tokens % 32)) & 1 != 0, scores, -1e4), inside)


@triton.jit
def harmonic_colours(centres, harmonics, colours, count, block: tl.constexpr):
    # The colour of each Gaussian splat as seen from the origin, by harmonics up to degree two.
    splats = tl.program_id(0) * block + tl.arange(0, block)
    inside = splats < count
    x = tl.load(centres + 3 * splats, inside, 1.0)
    y = tl.load(centres + 3 * splats + 1, inside, 1.0)
    z = tl.load(centres + 3 * splats + 2, inside, 1.0)
    inverse = tl.rsqrt(x * x + y * y + z * z)
    x, y, z = x * inverse, y * inverse, z * inverse
    for channel in tl.static_range(3):
        terms = harmonics + 27 * splats + channel
        colour = 0.5 + 0.282095 * tl.load(terms, inside)
        colour -= 0.488603 * y * tl.load(terms + 3, inside)
        colour += 0.488603 * z * tl.load(terms + 6, inside)
        colour -= 0.488603 * x * tl.load(terms + 9, inside)
        colour += 1.092548 * x * y * tl.load(terms + 12, inside)
        colour -= 1.092548 * y * z * tl.load(terms + 15, inside)
        colour += 0.315392 * (3 * z * z - 1) * tl.load(terms + 18, inside)
        colour -= 1.092548 * x * z * tl.load(terms + 21, inside)
        colour += 0.546274 * (x * x - y * y) * tl.load(terms + 24, inside)
        tl.store(colours + 3 * splats + channel, tl.maximum(colour, 0.0), inside)


@triton.jit
def expanding_volatility(prices, volatility, day_count, block: tl.constexpr):
    # The deviation of each asset's log returns up to each day, in double precision.
    days = tl.arange(0, block)
    at, inside = tl.program_id(0) * day_count + days, (days > 0) & (days < day_count)
    returns = tl.log(tl.load(prices + at, inside, 1.0) / tl.load(prices + at - 1, inside, 1.0))
    seen = tl.maximum(days, 1).to(tl.float64)
    mean = tl.cumsum(returns, 0) / seen
    variance = tl.cumsum(returns * returns, 0) / seen - mean * mean
    tl.store(volatility + at, tl.sqrt(252 * tl.maximum(variance, 0.0)), days < day_count)


@triton.jit
def structure_factors(atoms, waves, intensities, count, tall: tl.constexpr, wide: tl.constexpr):
    # The intensity that a molecule scatters for each wave vector, summed over its atoms.
    rows = tl.program_id(0) * tall + tl.arange(0, tall)
    real, imaginary = tl.zeros([tall, wide], tl.float32), tl.zeros([tall, wide], tl.float32)
    for start in range(0, count, wide):
        columns = start + tl.arange(0, wide)
        phases = tl.zeros([tall, wide], tl.float32)
        for axis in tl.static_range(3):
            wave = tl.load(waves + 3 * rows + axis)
            phases += wave[:, None] * tl.load(atoms + axis * count + columns)[None, :]
        strengths = tl.load(atoms + 3 * count + columns)[None, :]
        real += strengths * tl.cos(phases)
        imaginary += strengths * tl.sin(phases)
    cosines, sines = tl.sum(real, 1), tl.sum(imaginary, 1)
    tl.store(intensities + rows, cosines * cosines + sines * sines)
