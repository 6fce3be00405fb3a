"""Times cuSPARSE's f32 product, through PyTorch, on the matrices that the benchmark exported.

The arguments are the device's name, the number of dense columns, and a folder for each matrix. It
prints a list of milliseconds.
"""

import json
import statistics
import sys
from pathlib import Path

import numpy
import torch

PRODUCTS = 50


def load(path: Path) -> torch.Tensor:
    return torch.from_numpy(numpy.fromfile(path, dtype=numpy.int32)).cuda()


def product_ms(folder: Path, width: int) -> float:
    offsets, columns = load(folder / "offsets"), load(folder / "columns")
    rows = len(offsets) - 1
    ones = torch.ones(len(columns), device="cuda")
    matrix = torch.sparse_csr_tensor(offsets, columns, ones, size=(rows, rows))
    shape = (rows,) if width == 1 else (rows, width)
    dense, result = torch.rand(shape, device="cuda"), torch.empty(shape, device="cuda")
    multiply = torch.mv if width == 1 else torch.mm
    products = max(PRODUCTS // width, 5)

    times = []
    for _ in range(7):
        start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        start.record()
        for _ in range(products):
            multiply(matrix, dense, out=result)
        end.record()
        end.synchronize()
        times.append(start.elapsed_time(end) / products)

    vector, result = dense.view(rows, width)[:, -1], result.view(rows, width)[:, -1]
    running = torch.nn.functional.pad(vector.double()[columns.long()].cumsum(0), (1, 0))
    expected = running[offsets.long()].diff()
    if not (result - expected).norm() <= 1e-4 * expected.norm():
        sys.exit("cuSPARSE's product is wrong")
    return statistics.median(times)


if __name__ == "__main__":
    if torch.cuda.get_device_name() != sys.argv[1]:
        sys.exit(f"PyTorch would run on {torch.cuda.get_device_name()}, not on {sys.argv[1]}")
    print(json.dumps([product_ms(Path(folder), int(sys.argv[2])) for folder in sys.argv[3:]]))
