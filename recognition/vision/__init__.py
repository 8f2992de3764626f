"""Arrays in, arrays out: features, indexes, classifiers and detectors. Images are known by id.

`__init__.pyi` lists the public names, which are all that the site may import. Each loads on first use, since
Numba and OpenCV take a second that most commands can spare.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
