"""LIEF, which would log each damaged file, and at exit list what was never collected."""

import lief as lief

lief.logging.disable()
lief.disable_leak_warning()
