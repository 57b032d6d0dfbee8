"""Four Triton kernels. `to_llir.py` compiles them with no GPU."""

import triton
import triton.language as tl


@triton.jit
def add(x: tl.tensor, y: tl.tensor, out: tl.tensor, n: tl.tensor, BLOCK: tl.constexpr) -> None:
    places = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = places < n
    tl.store(out + places, tl.load(x + places, mask=inside) + tl.load(y + places, mask=inside), mask=inside)


@triton.jit
def softmax(x: tl.tensor, out: tl.tensor, columns: tl.tensor, BLOCK: tl.constexpr) -> None:
    """Each program takes one row."""
    column = tl.arange(0, BLOCK)
    places, inside = tl.program_id(0) * columns + column, column < columns
    row = tl.load(x + places, mask=inside, other=-float("inf"))
    weights = tl.exp(row - tl.max(row, axis=0))
    tl.store(out + places, weights / tl.sum(weights, axis=0), mask=inside)


@triton.jit
def matmul(
    a: tl.tensor,
    b: tl.tensor,
    c: tl.tensor,
    m: tl.tensor,
    n: tl.tensor,
    k: tl.tensor,
    TILE: tl.constexpr,
    STEP: tl.constexpr,
) -> None:
    """c = a @ b, all row-major. Each program takes one tile of c, and sums in the type of c."""
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    columns = tl.program_id(1) * TILE + tl.arange(0, TILE)[None, :]
    total = tl.zeros((TILE, TILE), c.dtype.element_ty)
    for start in range(0, k, STEP):
        across, down = start + tl.arange(0, STEP)[None, :], start + tl.arange(0, STEP)[:, None]
        left = tl.load(a + (rows * k + across), mask=(rows < m) & (across < k), other=0)
        right = tl.load(b + (down * n + columns), mask=(down < k) & (columns < n), other=0)
        total = tl.dot(left, right, total, out_dtype=total.dtype)
    tl.store(c + (rows * n + columns), total, mask=(rows < m) & (columns < n))


@triton.jit
def locked_sum(x: tl.tensor, total: tl.tensor, lock: tl.tensor, BLOCK: tl.constexpr, UNLOCK: tl.constexpr) -> None:
    """Each program adds its row of x to total, under a spin lock. UNLOCK must be "release" or stronger."""
    places = tl.arange(0, BLOCK)
    row = tl.load(x + tl.program_id(0) * BLOCK + places)
    while tl.atomic_cas(lock, 0, 1, sem="acquire") == 1:
        pass
    tl.store(total + places, tl.load(total + places) + row)
    tl.debug_barrier()
    tl.atomic_xchg(lock, 0, sem=UNLOCK)
