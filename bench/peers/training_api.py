"""Serves the trainer that BENCH_TRAINER names as `module:function`; imports are not timed."""

import os
import pkgutil
import time

from .asgi import build_app

train = pkgutil.resolve_name(f"peers.{os.environ['BENCH_TRAINER']}")


def time_training(source: str | bytes) -> dict[str, object]:
    start = time.perf_counter()
    fit = train(source)
    return {"seconds": time.perf_counter() - start, "fit": fit}


app = build_app({"/file": lambda path: time_training(os.fsdecode(path)), "/upload": time_training})
