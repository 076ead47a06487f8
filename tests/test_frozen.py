import pickle
from dataclasses import field, replace

from render3d.frozen import frozen


@frozen()
class Point:
    x: int
    y: int = 2
    note: str = field(default="", compare=False, repr=False)


@frozen()
class Other(Point):
    pass


@frozen(eq=False)
class Thing:
    x: int


def test_values_are_equal_by_class_and_fields():
    assert Point(1) == Point(1, 2, "any") == pickle.loads(pickle.dumps(Point(1))) == replace(Point(0), x=1)
    assert len({Point(1), Point(1, note="any"), Point(1, 3), Other(1), (1, 2)}) == 4
    assert repr(Other(1)) == "Other(x=1, y=2)"


def test_without_eq_each_instance_is_its_own():
    assert len({Thing(1), Thing(1)}) == 2
