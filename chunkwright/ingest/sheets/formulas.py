"""The plain formulas of conditional formats. Python parses them, and nothing of them is run."""

import ast
import operator
import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from openpyxl.utils.cell import column_index_from_string

_TOKEN = re.compile(r'"((?:[^"]|"")*)"|(?<![\w.])(\$?)([A-Za-z]{1,3})(\$?)(\d+)(?![\w(])|<>|[<>]?=|[:!#%^]')
_SIGNS = {"<>": "!=", "=": "==", ":": "@", "<=": "<=", ">=": ">="}
_MOST_READ = 2_000_000  # cells, by all the ranges of one sheet's rules
_LONGEST = 500
_COMPARISONS = {
    ast.Eq: operator.eq, ast.NotEq: operator.ne, ast.Lt: operator.lt, ast.LtE: operator.le,
    ast.Gt: operator.gt, ast.GtE: operator.ge,
}  # fmt: skip
_SUMS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv}


class CellError(ArithmeticError):
    """A value such as `#N/A`."""


CellValue = float | str | bool | CellError | None


def _text(value: Any) -> str:
    return "" if value is None else f"{value:.15g}" if isinstance(value, float) else str(value).casefold()


def _number(value: Any) -> float:
    try:
        return float(0 if value is None else value)
    except ValueError:
        raise CellError("#VALUE!") from None


def _search(part: Any, whole: Any) -> float:
    if re.search("[*?~]", _text(part)):
        raise NotImplementedError
    if (at := _text(whole).find(_text(part))) < 0:
        raise CellError("#VALUE!")
    return at + 1.0


def _count(cells: list[Any], wanted: Any) -> float:
    if re.search("^[<>=]|[*?~]", _text(wanted)):
        raise NotImplementedError
    return float(list(map(_text, cells)).count(_text(wanted)))


_TESTS: dict[str, Callable[[Any], bool]] = {
    "ISERROR": lambda own: isinstance(own, CellError),
    "ISERR": lambda own: isinstance(own, CellError) and str(own) != "#N/A",
    "ISNA": lambda own: isinstance(own, CellError) and str(own) == "#N/A",
    "ISBLANK": lambda own: own is None,
    "ISNUMBER": lambda own: isinstance(own, float),
    "ISTEXT": lambda own: isinstance(own, str),
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "TRUE": lambda: True,
    "FALSE": lambda: False,
    "AND": lambda *own: all(map(_number, own)),
    "OR": lambda *own: any(list(map(_number, own))),
    "NOT": lambda own: not _number(own),
    "IF": lambda test, yes, no=False: yes if _number(test) else no,
    "ABS": lambda own: abs(_number(own)),
    "MOD": lambda own, by: _number(own) % _number(by),
    "LEN": lambda own: float(len(_text(own))),
    "TRIM": lambda own: " ".join(_text(own).split()),
    "LEFT": lambda own, size=1: _text(own)[: int(size)],
    "RIGHT": lambda own, size=1: _text(own)[::-1][: int(size)][::-1],
    "SEARCH": _search,
    "SUM": lambda cells: float(sum(own for own in cells if isinstance(own, float))),
    "COUNTA": lambda cells: float(len(cells)),
    "COUNTIF": _count,
}


@lru_cache(maxsize=256)
def _parsed(formula: str) -> ast.expr | None:
    """A reference becomes a tuple: its row, its column, and whether each moves with the cell."""

    def python(token: re.Match[str]) -> str:
        if token[3]:
            return repr((int(token[5]), column_index_from_string(token[3]), not token[4], not token[2]))
        return _SIGNS.get(token[0], "?") if token[1] is None else repr(token[1].replace('""', '"'))

    try:
        return (
            ast.parse(_TOKEN.sub(python, formula).strip(), mode="eval").body
            if len(formula) < _LONGEST
            else None
        )
    except (SyntaxError, ValueError):
        return None


class Formulas:
    def __init__(self, cells: Mapping[tuple[int, int], CellValue]):
        self._cells, self._read = cells, 0
        self._origin = self._place = (1, 1)

    def holds(self, formula: str, origin: tuple[int, int], place: tuple[int, int]) -> bool | None:
        """It is written for the cell at `origin`. None where it cannot be told."""
        self._origin, self._place = origin, place
        try:
            return bool(_number(self._value(_parsed(formula))))
        except ArithmeticError:
            return False
        except (NotImplementedError, TypeError, ValueError, RecursionError):
            return None

    def _value(self, node: ast.expr | None) -> Any:
        match node:
            case ast.Constant(str(value)):
                return value
            case ast.Constant(int(value) | float(value)):
                return float(value)
            case ast.Name("TRUE" | "FALSE" as name):
                return name == "TRUE"
            case ast.Tuple():
                if isinstance(found := self._cells.get(self._cell(node)), CellError):
                    raise CellError(*found.args)
                return found
            case ast.UnaryOp(ast.USub(), own):
                return -_number(self._value(own))
            case ast.BinOp(ast.Tuple() as first, ast.MatMult(), ast.Tuple() as last):
                ends = zip(self._cell(first), self._cell(last), strict=True)
                rows, columns = (range(min(own), max(own) + 1) for own in ends)
                self._read += len(rows) * len(columns)
                if self._read <= _MOST_READ:
                    return [
                        self._cells[row, at] for row in rows for at in columns if (row, at) in self._cells
                    ]
            case ast.BinOp(left, sign, right) if type(sign) in _SUMS:
                return _SUMS[type(sign)](_number(self._value(left)), _number(self._value(right)))
            case ast.Compare(left, [sign], [right]) if type(sign) in _COMPARISONS:
                one, other = self._value(left), self._value(right)
                return _COMPARISONS[type(sign)](_rank(one, other), _rank(other, one))
            case ast.Call(ast.Name("ROW" | "COLUMN" as name), [] | [ast.Tuple()] as own):
                return float((self._cell(own[0]) if own else self._place)[name == "COLUMN"])
            case ast.Call(ast.Name(name), [own]) if name in _TESTS:
                try:
                    return _TESTS[name](self._value(own))
                except ArithmeticError as error:
                    return _TESTS[name](CellError(*error.args))
            case ast.Call(ast.Name(name), arguments) if name in _FUNCTIONS:
                return _FUNCTIONS[name](*map(self._value, arguments))
        raise NotImplementedError

    def _cell(self, node: ast.expr) -> tuple[int, int]:
        row, column, down, across = ast.literal_eval(node)
        return row + down * (self._place[0] - self._origin[0]), column + across * (
            self._place[1] - self._origin[1]
        )


def _rank(value: Any, beside: Any) -> tuple[int, Any]:
    """Numbers sort before text, and that before truth values. An empty cell is of its partner's kind."""
    value = type(0.0 if beside is None else beside)() if value is None else value
    return (float, str, bool).index(type(value)), value.casefold() if isinstance(value, str) else value
