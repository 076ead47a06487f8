import numpy as np
import pytest

from render3d.numeric import elementary

RANDOM = np.random.default_rng(0)
WIDE, SIGNED = 10 ** RANDOM.uniform(-30, 30, 5000), RANDOM.normal(0, 20, (2, 5000))
UNIT = np.append(RANDOM.uniform(-1, 1, 5000), [-1, 0, 1])


@pytest.mark.parametrize(("dtype", "error"), [(np.float64, 2e-15), (np.float32, 1e-6)])
@pytest.mark.parametrize(
    ("ours", "system", "arguments"),
    [
        (elementary.exp, np.exp, [SIGNED[0]]),
        (elementary.log, np.log, [np.append(WIDE, 1 + UNIT * 1e-3)]),
        (elementary.power, np.power, [UNIT + 1, np.abs(UNIT[::-1]) / 2 + 0.1]),
        (elementary.atan2, np.arctan2, SIGNED),
        (elementary.asin, np.arcsin, [UNIT]),
        (elementary.acos, np.arccos, [UNIT]),
    ],
)
def test_each_function_agrees_with_the_systems(ours, system, arguments, dtype, error):
    arguments = [each.astype(dtype) for each in arguments]
    result = ours(*arguments)
    assert result.dtype == dtype
    np.testing.assert_allclose(result, system(*(each.astype(float) for each in arguments)), rtol=error)
