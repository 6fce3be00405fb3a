"""Graph analytics on sparse linear algebra, on any OpenCL device and on the CPU.

>>> import semira
>>> graph = semira.load("karate")
>>> semira.bfs(graph, 1)[34]
2
>>> semira.run(graph, "pagerank", "cores").columns
['vertex', 'rank', 'core']
"""

import os as _os

from semira import _native
from semira import algebra as algebra
from semira._algorithms import *
from semira._graph import Graph as Graph
from semira._graph import load as load
from semira._native import __version__ as __version__
from semira._native import devices as devices
from semira._table import Table as Table
from semira._together import run as run
from semira.errors import *

if hasattr(_os, "register_at_fork"):
    _os.register_at_fork(after_in_child=_native.note_fork)
