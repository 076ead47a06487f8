import random

import numpy as np
import pytest

from render3d.models.parsing.decimals import plain_decimals


def digits(chance, most):
    return "".join(chance.choices("0123456789", k=chance.randint(1, most)))


def test_values_are_exactly_pythons():
    chance = random.Random(1)
    words = [f"{chance.choice(['', '-'])}{digits(chance, 7)}.{digits(chance, 8)}" for _ in range(40_000)]
    words.append("-0.0")
    text = "".join(word + chance.choice([" ", "\n", "  "]) for word in words).strip()
    expected = np.array([float(word) for word in words])
    assert plain_decimals(text.encode(), len(words)).tobytes() == expected.tobytes()


def test_only_plain_decimals_are_taken():
    chance, taken = random.Random(2), 0
    for _ in range(5000):
        text = "".join(chance.choices(["1.5", "2.0", "1", ".", "-", " ", "e", "\0"], k=chance.randint(1, 5)))
        if (values := plain_decimals(text.encode(), len(text.split()))) is not None:
            assert values.tolist() == [float(word) for word in text.split()]
            taken += 1
    assert taken > 50


@pytest.mark.parametrize("text", [b"0.123456789", b"99999999.99999999"])
def test_long_numbers_are_left_to_the_general_parser(text):
    assert plain_decimals(text, 1) is None
