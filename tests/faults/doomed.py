"""Run a command, and `kill -9` it just before its Nth EVENT that touches a model's draft.

    python -m tests.faults.doomed EVENT N ARGUMENTS...

A draft lasts a few milliseconds, which a watching process would hit only by luck.
"""

import sys
from itertools import count
from pathlib import Path

from pcos_automl.cli import main
from tests.faults.hazards import die

fatal_event, fatal_turn, turns = sys.argv.pop(1), int(sys.argv.pop(1)), count(1)


def watch(event, arguments):
    if event == "os.rename" and not Path(arguments[0]).is_dir():
        return  # Each file of the draft is renamed into place too.
    if event == fatal_event and ".draft-" in str(arguments) and next(turns) == fatal_turn:
        die()


sys.addaudithook(watch)
main()
