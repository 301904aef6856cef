"""Names for the kinds of array that pass between the parts of the package."""

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]
Weights = dict[str, Matrix]  # by the names that they are stored under
