"""The switch that instrumented code reads."""

import os

site, arm, steps_left = map(int, os.environ.get("RATCHET_SWITCH", f"0 0 {1 << 62}").split())
reached: "set[int]" = set()


def at(number: int) -> int:
    global steps_left
    steps_left -= 1
    if steps_left < 0:
        os._exit(86)
    reached.add(number)
    return arm if number == site else 0
