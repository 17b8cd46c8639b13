"""Numerical kernels whose answers can be trusted."""

from . import _native, _pickling
from ._assignment import *
from ._bottleneck import *
from ._build_info import *
from ._certificate import *
from ._cluster_comparison import *
from ._control import *
from ._decision import *
from ._errors import *
from ._hdbscan import *
from ._lcd import *
from ._linear_system import *
from ._random import *
from ._stability import *
from ._sums import *

__version__ = _native.version

_pickling.register_native_functions()


def self_test() -> None:
    """Raise `UnsupportedError` unless this build does IEEE-754 arithmetic as written."""
    _native.self_test()
