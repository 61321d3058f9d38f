"""The domains. Each module here defines one as `APPLICATION`, and is found by being here."""

from importlib import import_module
from pkgutil import iter_modules

from choicescope.orum.application import Application

_FOUND: list[Application] = [
    import_module(f"{__name__}.{module.name}").APPLICATION for module in iter_modules(__path__)
]
APPLICATIONS = {item.domain.name: item for item in sorted(_FOUND, key=lambda x: x.domain.name)}
