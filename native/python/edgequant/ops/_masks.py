"""Tells a mask that is added to the scores from one that says which keys to keep."""

import numpy as np

from ._encoding import Array

ADVICE = "mask is added to the scores: use 0 and -inf, as in np.where(keep, 0, -np.inf)"
_ONE = {2: 0x3C00, 4: 0x3F800000, 8: 0x3FF << 52}  # its bits, by item size


def refuse_keep_mask(mask: Array) -> None:
    """Raise for a float mask that holds ones and, besides those, only zeros."""
    bits, one = mask.view(f"u{mask.itemsize}"), _ONE[mask.itemsize]
    # As bits, a negative number is above one, so a usual mask takes a single fast pass.
    if bits.size and int(bits.max()) == one and np.isin(mask, (0, 1)).all():
        raise ValueError(f"{ADVICE}, not 1 and 0")
