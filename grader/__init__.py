"""Fairmark's public interface: what checks, probes, mistakes and pictures import.

`__init__.pyi` lists the names. Each loads on first use, so the `grade` command pays for none.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
