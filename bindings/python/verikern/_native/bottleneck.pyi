from typing import Any

from .._assignment import _Settings
from .._bottleneck import BottleneckAssignment
from .._control import Control

def solve_bottleneck_assignment(
    cls: type[BottleneckAssignment], cost: Any, settings: _Settings, control: Control
) -> BottleneckAssignment: ...
