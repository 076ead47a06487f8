"""The choices made outside a scene file that change its pixels."""

from decimal import Decimal
from fractions import Fraction
from typing import TypeAlias

from render3d.frozen import frozen
from render3d.models.reading import Strictness
from render3d.scene import ENVIRONMENTS

# Where the camera stands for each view: azimuth and elevation, in degrees. All but iso are orthographic.
VIEWS = {
    "front": (0.0, 0.0),
    "back": (180.0, 0.0),
    "left": (-90.0, 0.0),
    "right": (90.0, 0.0),
    "top": (0.0, 90.0),
    "bottom": (0.0, -90.0),
    "iso": (45.0, 35.264389682754654),
}


@frozen()
class Moment:
    """Picks the frame that is nearest to a time."""

    seconds: Decimal


Selection: TypeAlias = int | Moment | slice | None  # of frames, on a command line; None is all


@frozen()
class Options:
    """Render options, picklable and with a stable repr. `None` leaves a choice to the scene."""

    size: tuple[int, int] | None = None
    fps: Fraction | None = None
    samples: int | None = None
    raster: str | None = None
    quality: str | None = None
    paths: int | None = None
    overrides: tuple[str, ...] = ()  # each "PATH=VALUE"
    params: tuple[tuple[str, object], ...] = ()  # one row of a batch's table
    turntable: float | None = None  # seconds for one turn
    view: str | None = None  # a key of VIEWS
    views: tuple[str, ...] | None = None  # several of them, for a sheet
    up: str | None = None  # "y" or "z": the axis that points up in model files
    animation: str | None = None  # a clip's name or number
    variant: str | None = None  # the name or number of a set of a model's materials
    background: str | None = None  # a CSS colour, or "transparent"
    environment: str | None = None  # a built-in name, or a panorama's path from the working folder
    ground: bool = False
    root: str = ""  # on a cluster's worker: the folder from which a scene's absolute paths start
    strict: Strictness = False

    @property
    def panorama(self) -> str | None:
        """The file that `environment` names, if it is no built-in one."""
        return None if (self.environment or "").lower() in ENVIRONMENTS else self.environment
