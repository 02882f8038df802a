"""The `calculate` tool, which every support domain has."""

import ast
import math
import operator
from collections.abc import Callable

from turn_envs.core.errors import ToolError
from turn_envs.core.expressions import parse_expression
from turn_envs.core.tools import tool

MAX_LENGTH = 500
_OPERATORS: dict[type[ast.operator], Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Pow: math.pow,
}


@tool
def calculate(_: object, expression: str) -> str:
    """Work out an arithmetic expression, to two decimal places.

    Args:
        expression: Numbers with + - * / and parentheses, for example "(19.99 + 5) * 2". At most 500 characters.
    """
    if len(expression) > MAX_LENGTH:
        raise ToolError(f"The expression is longer than {MAX_LENGTH} characters.")
    if set(expression) - set("0123456789+-*/(). "):
        raise ToolError("The expression may hold only digits, decimal points, spaces, + - * / and parentheses.")
    try:
        value = _evaluate(parse_expression(expression))
    except ZeroDivisionError:
        raise ToolError("The expression divides by zero.") from None
    except (OverflowError, ValueError, RecursionError):
        value = math.nan
    if not math.isfinite(value):
        raise ToolError("The result is out of range.")
    return str(round(value, 2))


def _evaluate(node: ast.expr | None) -> float:
    """In floats throughout, so that no power can grow without bound."""
    match node:
        case ast.Constant(value=int() | float() as number):
            return float(number)
        case ast.UnaryOp(op=sign, operand=operand):
            return -_evaluate(operand) if isinstance(sign, ast.USub) else _evaluate(operand)
        case ast.BinOp(left=left, op=operation, right=right):
            return _OPERATORS[type(operation)](_evaluate(left), _evaluate(right))
    raise ToolError("The expression is not well-formed arithmetic.")
