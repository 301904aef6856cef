"""Names for the kinds of array that pass between the parts of the package."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Matrix = NDArray[np.float32]
Weights = dict[str, Matrix]  # by the names that they are stored under
