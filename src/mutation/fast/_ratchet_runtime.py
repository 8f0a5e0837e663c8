"""The switch that instrumented code reads."""

import os

site, arm, steps_left = map(int, os.environ.get("RATCHET_SWITCH", f"0 0 {1 << 62}").split())
reached: "set[int]" = set()
# A process that a test starts writes down what it reaches. The server asks `reached` instead.
reach_file = os.environ.get("RATCHET_REACH")
server = 0
_exit, _getpid, _open = os._exit, os.getpid, open


def give_up() -> None:
    _exit(86)


def step() -> None:
    global steps_left
    steps_left -= 1
    if steps_left < 0:
        give_up()


def at(number: int) -> int:
    global steps_left
    steps_left -= 1
    if steps_left < 0:
        give_up()
    if number not in reached:
        reached.add(number)
        if reach_file and _getpid() != server:
            with _open(reach_file, "a") as file:
                file.write(f"{number}\n")
    return arm if number == site else 0
