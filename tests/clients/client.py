"""Makes the calls in calls.json with the official Python client. The argument is its mode: legacy or auto."""

import asyncio
import json
import os
import sys
from pathlib import Path

from mcp import Client, StdioServerParameters


def look_up(value, path):
    for key in path.split("."):
        value = value[int(key)] if isinstance(value, list) else value[key]
    return value


async def main(mode):
    calls = json.loads(Path(__file__).with_name("calls.json").read_text())
    # An argument such as "$result_id" stands for that field of the latest reply that had it.
    latest = {}

    def filled(arguments):
        return {key: latest[key] if value == f"${key}" else value for key, value in arguments.items()}

    async with Client(StdioServerParameters(command=os.environ["RATCHET"], args=["mcp"]), mode=mode) as client:
        tools = {tool.name for tool in (await client.list_tools()).tools}
        assert tools == {call["tool"] for call in calls}
        for call in calls:
            good = await client.call_tool(call["tool"], filled(call["good"]))
            assert not good.is_error, good
            for path, expected in call["expect"].items():
                assert look_up(good.structured_content, path) == expected, (path, good)
            latest.update(good.structured_content)
            bad = await client.call_tool(call["tool"], filled(call["bad"]))
            assert bad.is_error and bad.structured_content["error"], bad
        print(f"{len(tools)} tools over {client.protocol_version}")


asyncio.run(main(sys.argv[1]))
