"""The hand-off, which every support domain has."""

from turn_envs.core.tools import tool

TRANSFER = "transfer_to_human_agents"


@tool(derived=["summary"])
def transfer_to_human_agents(_: object, summary: str) -> str:
    """Hand the customer over to a human colleague. You can do nothing more for them afterwards.

    Args:
        summary: What the colleague needs to know.
    """
    return "Transfer successful"
