"""Other ways to solve a wired crossbar, each with the settings worth trying.

A solver takes conductances (rows x columns), voltages (reads x rows) and the ohms
of each segment, and returns the column currents (reads x columns).
"""

import importlib.util
import logging
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import TypeAlias

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray
from scipy.linalg import blas, lapack
from scipy.sparse.linalg import splu

Array: TypeAlias = NDArray[np.float64]
Solver: TypeAlias = Callable[[Array, Array, float], Array]


def line(nodes: int, ohms: float) -> Array:
    """The diagonal of a wire that is tied at its first node and open at its last."""
    diagonal = np.full(nodes, 2 / ohms)
    diagonal[-1] = 1 / ohms
    return diagonal


def nodal(g: Array, volts: Array, ohms: float) -> tuple[sp.csc_array, Array]:
    """The nodal equations, with all row nodes before all column nodes."""
    m, n = g.shape
    along = np.full(m * n, -1 / ohms)
    along[n - 1 :: n] = 0
    along = np.concatenate([along, np.zeros(m * n - 1)])
    down = np.concatenate([np.zeros(m * n), np.full((m - 1) * n, -1 / ohms)])
    cells = g.ravel()
    diagonal = np.concatenate([np.tile(line(n, ohms), m) + cells, np.repeat(line(m, ohms)[::-1], n) + cells])
    matrix = sp.diags_array(
        [diagonal, along, along, down, down, -cells, -cells], offsets=[0, 1, -1, n, -n, m * n, -m * n], format="csc"
    )
    sources = np.zeros((2 * m * n, len(volts)), order="F")
    sources[: m * n : n] = volts.T / ohms
    return matrix, sources


def superlu(g: Array, volts: Array, ohms: float) -> Array:
    matrix, sources = nodal(g, volts, ohms)
    factor = splu(matrix, permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    return np.asarray(factor.solve(sources)[-g.shape[1] :].T / ohms)


def cholmod(g: Array, volts: Array, ohms: float, mode: str) -> Array:
    from sksparse.cholmod import cho_factor

    matrix, sources = nodal(g, volts, ohms)
    factor = cho_factor(matrix, order="amd", supernodal_mode=mode)
    return np.asarray(factor.solve(sources).reshape(sources.shape)[-g.shape[1] :].T / ohms)


def block_elimination(g: Array, volts: Array, ohms: float) -> Array:
    """Removes each row's wire, and then each row's column nodes, from the top down."""
    m, n = g.shape
    wire, tied, diagonal = 1 / ohms, line(n, ohms), np.arange(n)
    many = 2 * len(volts) > m  # then the transfer matrix, which grows row by row, is less work
    carried, inverse = np.zeros((n, m if many else len(volts)), order="F"), np.zeros((n, n), order="F")
    for i, cells in enumerate(g):
        spread = lapack.dptsv(tied + cells, np.full(n - 1, -wire), np.diag(cells).T, overwrite_b=True)[2]
        block = -(wire * wire) * inverse - cells[:, None] * spread
        block[diagonal, diagonal] += cells + (2 * wire if i else wire)
        inverse = lapack.dpotri(lapack.dpotrf(block, clean=False, overwrite_a=True)[0], overwrite_c=True)[0]
        used = carried[:, : i + 1] if many else carried
        if many:
            used[:, i] = wire * spread[0]
        else:
            used += np.outer(wire * spread[0], volts[:, i])
        used[:] = blas.dsymm(wire, inverse, used)
    return np.asarray(volts @ carried.T if many else carried.T)


def mirrored_elimination(g: Array, volts: Array, ohms: float) -> Array:
    """The same from the side, which has smaller blocks on a wide tile. By reciprocity, senses and sources may swap."""
    mirrored = np.ascontiguousarray(g[::-1, ::-1].T)
    return volts @ block_elimination(mirrored, np.eye(len(mirrored)), ohms).T[::-1, ::-1]


def crosssim(g: Array, volts: Array, ohms: float, tolerance: float) -> Array:
    from simulator.circuits.array.NonInterleaved_InputSource import NoninterleavedInputSourceArray

    array = NoninterleavedInputSourceArray(crosssim_parameters())
    (m, n), top = g.shape, g.max()
    array.Rp_row_norm = array.Rp_col_norm = ohms * top
    array.fast_matmul = False
    array.gamma = min(1.0, 1.9 / (2 + 0.405 * ohms * g.mean() * (m * m + n * n)))
    array.Verr_th, array.Niters_max, array.hide_convergence_msg = tolerance, int(60 / array.gamma), True
    scaled = np.ascontiguousarray(g.T / top)
    return np.array([top * array.iterative_solve(matrix=scaled, vector=read) for read in volts])


@cache
def crosssim_parameters() -> object:
    """Made once, because that is set-up and not solving."""
    from simulator import CrossSimParameters
    from simulator.backend import ComputeBackend

    ComputeBackend(use_gpu=False)
    return CrossSimParameters()


def badcrossbar(g: Array, volts: Array, ohms: float) -> Array:
    from badcrossbar import compute

    logging.disable(logging.INFO)
    solution = compute(volts.T, 1 / g, r_i=ohms, node_voltages=False, all_currents=False)
    return np.asarray(solution.currents.output).reshape(len(volts), -1)


def ngspice(g: Array, volts: Array, ohms: float) -> Array:
    """The whole process, for one read."""
    m, n = g.shape
    cards = ["crossbar"]
    cards += [f"V{i} r{i}_0 0 {float(volts[0, i])!r}" for i in range(m)]
    cards += [f"Vs{j} c{m}_{j} 0 0" for j in range(n)]
    for i, j in np.ndindex(m, n):
        cards += [
            f"Rr{i}_{j} r{i}_{j} r{i}_{j + 1} {ohms!r}",
            f"Rc{i}_{j} c{i}_{j} c{i + 1}_{j} {ohms!r}",
            f"Rx{i}_{j} r{i}_{j + 1} c{i}_{j} {float(1 / g[i, j])!r}",
        ]
    cards += [".options filetype=binary", *(f".save i(vs{j})" for j in range(n)), ".op", ".end"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "deck.cir").write_text("\n".join(cards) + "\n")
        subprocess.run(["ngspice", "-b", "-n", "-r", "out.raw", "deck.cir"], cwd=folder, check=True, capture_output=True)
        header, _, data = Path(folder, "out.raw").read_bytes().partition(b"Binary:\n")
    names = [row.split()[1] for row in header.decode().rpartition("Variables:\n")[2].splitlines()]
    values = dict(zip(names, np.frombuffer(data), strict=True))
    return np.array([[values[f"i(vs{j})"] for j in range(n)]])


def available(rows: int, cols: int, reads: int) -> dict[str, list[Solver]]:
    """The installed peers, without those that would take minutes or many gigabytes at this size."""
    cells = rows * cols
    sparse = cells * reads <= 1 << 24
    peers: dict[str, tuple[bool, list[Solver]]] = {
        "ngspice": (bool(shutil.which("ngspice")) and reads == 1 and cells <= 5000, [ngspice]),
        "badcrossbar": (installed("badcrossbar") and sparse, [badcrossbar]),
        "SuperLU": (sparse, [superlu]),
        "CHOLMOD": (
            installed("sksparse") and cells * reads <= 1 << 27,
            [partial(cholmod, mode=mode) for mode in (["simplicial"] if cells <= 1 << 14 else []) + ["supernodal"]],
        ),
        "LAPACK": (True, [block_elimination, mirrored_elimination] if cols > rows else [block_elimination]),
        "CrossSim": (
            installed("simulator") and cells * reads <= 1 << 18,
            [partial(crosssim, tolerance=t) for t in (1e-8, 1e-9, 1e-10, 1e-11)],
        ),
    }
    return {name: settings for name, (usable, settings) in peers.items() if usable}


def installed(module: str) -> bool:
    return importlib.util.find_spec(module) is not None
