"""The switch that instrumented code reads."""

import os

MOST_COUNTED = 1000

active: "dict[int, int]" = {}
steps_left = 0
# How often each site was passed while no mutant was on.
reached: "dict[int, int]" = {}
# A process that a test starts writes down what it reaches. The server asks `reached` instead.
reach_file = os.environ.get("RATCHET_REACH")
server = 0
_exit, _getpid, _open = os._exit, os.getpid, open


class Arms(dict):  # type: ignore[type-arg]
    """The arm of each site. A site is stored once nothing more is to be learned of it, and then costs no call."""

    def __missing__(self, site: int) -> int:
        if site in active:
            step()
            return active[site]
        if not active:
            step()
            reached[site] = count = reached.get(site, 0) + 1
            if count == 1 and reach_file and _getpid() != server:
                with _open(reach_file, "a") as file:
                    file.write(f"{site}\n")
            if count < MOST_COUNTED:
                return 0
        self[site] = 0
        return 0


arms = Arms()


def read_switch() -> None:
    global active, steps_left
    steps_left, *pairs = map(int, os.environ.get("RATCHET_SWITCH", str(1 << 62)).split())
    active = dict(zip(pairs[::2], pairs[1::2]))
    arms.clear()


def give_up() -> None:
    _exit(86)


def step() -> None:
    global steps_left
    steps_left -= 1
    if steps_left < 0:
        give_up()


read_switch()
