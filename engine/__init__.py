"""Learn one gene network per condition from expression data.

>>> import engine
>>> result = engine.learn(engine.demo(top_genes=200))
>>> edges = result.edges()

`__init__.pyi` lists the public names. Each is imported on first use, so that the command line
starts without NumPy.
"""

from inspect import isfunction

import lazy_loader

__version__ = "0.1.0"

_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    if isfunction(value := _load(name)):
        from engine.records import documented

        return documented(value)
    return value
