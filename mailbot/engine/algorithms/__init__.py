"""One file for each algorithm: user_knn.py defines the Model whose name is "user-knn".

Files are imported on demand, so an algorithm's heavy libraries cost nothing until it is used.
"""

import pkgutil
from importlib import import_module

from mailbot.domain import MailbotError
from mailbot.engine.base import Model


def names() -> list[str]:
    modules = pkgutil.iter_modules(__path__)
    return sorted(module.name.replace("_", "-") for module in modules if not module.name.startswith("_"))


def algorithm(name: str) -> type[Model]:
    wanted = name.strip().lower().replace("_", "-")
    if wanted not in names():
        raise MailbotError(f"there is no algorithm {name!r}: choose from {', '.join(names())}")
    try:
        module = import_module(f"{__name__}.{wanted.replace('-', '_')}")
    except ModuleNotFoundError as error:
        raise MailbotError(f'{wanted} needs {error.name}: run pip install ".[lab]" in the checkout') from None
    models = (value for value in vars(module).values() if isinstance(value, type) and issubclass(value, Model))
    return next(model for model in models if getattr(model, "name", None) == wanted)
