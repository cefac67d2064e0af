"""The settings of a simulated DSP."""

from collections.abc import Iterable

from pydantic import ValidationError

from crossdock.matrix.diagnostics import keys_of
from crossdock.matrix.model import Dsp
from crossdock.matrix.problems import unknown
from crossdock.support.errors import InputError


def dsp_environment(dsp: Dsp) -> dict[str, str]:
    """How the settings reach the stand-in libcdsprpc.so, in any process of a run."""
    return {f"CROSSDOCK_DSP_{name.upper()}": str(int(value or 0)) for name, value in dsp}


def parse_dsp_settings(assignments: Iterable[str]) -> Dsp:
    """From words such as `window=64M`. A name alone turns its setting on."""
    settings = {}
    for assignment in assignments:
        name, given, value = assignment.lower().replace("_", "-").partition("=")
        if name not in keys_of(Dsp):
            raise InputError(f"--dsp has an {unknown('setting', name, keys_of(Dsp))}")
        settings[name] = value if given else "true"
    try:
        return Dsp.model_validate(settings)
    except ValidationError as error:
        mistake = error.errors()[0]
        why = mistake["msg"].removeprefix("Value error, ").removeprefix("Input ")
        raise InputError(f"--dsp {mistake['loc'][0]} {why}") from None
