"""For the processes that tests start. The collector would walk all that torch makes, on import and again at exit."""

import atexit
import gc

gc.set_threshold(200_000)
atexit.register(gc.freeze)
