"""A script that forks writers of the audit in the folder `start`, each in a copy of it."""

import gc
import itertools
import os
import shutil
import signal
import sys
import time
from pathlib import Path

from cuinference import storage
from cuinference.audit import cache
from cuinference.audit.steps import Audit, Desk


def add(folder, name):
    Desk(Path(folder, "audit.json")).add([name], {}, correct=False)


def forked(folder, name, trace=None):
    if not (child := os.fork()):
        sys.settrace(trace)
        add(folder, name)
        os._exit(0)
    return child


def killer(moment):
    """It kills the process at the given line of those that write the state."""
    steps = itertools.count()

    def trace(frame, event, argument):
        if frame.f_code is not storage._replace.__code__:
            return None
        if event != "call" and next(steps) == moment:
            os.kill(os.getpid(), signal.SIGKILL)
        return trace

    return trace


cache.WORTH_CACHING = 0
add(shutil.copytree("start", "warm"), "back.csv")  # So that each child need not load the code.
gc.disable()
for moment in itertools.count():
    child = forked(shutil.copytree("start", f"killed-{moment}"), "back.csv", killer(moment))
    if os.waitpid(child, 0)[1] != signal.SIGKILL:
        break

# Each rival dawdles between reading the state and writing it.
tell = Audit.tell
Audit.tell = lambda *given, **named: time.sleep(0.1) or tell(*given, **named)
shutil.copytree("start", "rivals")
rivals = [forked("rivals", f"part-{part}.csv") for part in range(3)]
sys.exit(any(os.waitpid(child, 0)[1] for child in rivals))
