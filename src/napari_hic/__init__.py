"""Hi-C maps, TADs and robust communities. The public names are listed in ``__init__.pyi``."""

import lazy_loader

# Each name loads its module on first use, so a program pays only for the libraries it needs.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
