"""SciPy reads mytoy's output back to the same bits, and mytoy reads what SciPy writes."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse

matrix = scipy.sparse.random(300, 300, density=0.05, format="csc", random_state=1)
matrix.data = (matrix.data - 0.5) * 10.0 ** np.arange(matrix.nnz).clip(0, 60)

with tempfile.TemporaryDirectory() as scratch:
    output = Path(scratch, "out.txt")
    for name, write in (("in.rua", scipy.io.hb_write), ("in.mtx", scipy.io.mmwrite)):
        write(str(Path(scratch, name)), matrix)
        command = ["./mytoy", "0", "1", Path(scratch, name), output]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        back = scipy.io.hb_read(str(output))
        assert np.array_equal(back.indptr, matrix.indptr)
        assert np.array_equal(back.indices, matrix.indices)
        assert back.data.tobytes() == (2 * matrix.data).tobytes()
print("SciPy reads the output back")
