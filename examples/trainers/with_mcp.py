"""Start `turn-envs mcp` as any MCP client would, ask the customer one thing, and leave.

python examples/trainers/with_mcp.py run.jsonl
"""

import asyncio
import sys

import mcp


async def main():
    server = mcp.StdioServerParameters(command="turn-envs", args=["mcp", "Turn/Retail-v0", "--out", sys.argv[1]])
    async with mcp.Client(server) as client:
        print((await client.call_tool("get_task", {})).content[0].text)
        print((await client.call_tool("send_message", {"message": "What is your email address?"})).content[0].text)


asyncio.run(main())
