"""A batch of reconciliation queries, as clients write it. A cell may hold a number, or nothing."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, TypeAdapter, ValidationError

from mentionary.errors import MentionaryError
from mentionary.io.table_files import cell_text

MAX_CANDIDATES = 100
ID_PROPERTY = "id"
_MAX_CHARACTERS, _MAX_VALUES = 500, 20


def _text(cell: Any) -> Any:
    return cell if isinstance(cell, list | dict) else cell_text(cell)[:_MAX_CHARACTERS]


def _listed(given: Any) -> Any:
    return given if isinstance(given, list) else [] if given in (None, "") else [given]


Cell = Annotated[str, BeforeValidator(_text)]


class ReconciledCell(BaseModel):
    """A cell of another column, which has been matched to an entity of some service."""

    id: Cell
    name: Cell = ""


class OtherColumn(BaseModel):
    pid: Cell
    v: Annotated[list[ReconciledCell | Cell], BeforeValidator(_listed)]


class CellQuery(BaseModel):
    """One cell to match."""

    query: Cell = ""
    type: Annotated[list[Cell], BeforeValidator(_listed), Field(max_length=100)] = []
    type_strict: str = "any"
    limit: Annotated[float | None, Field(ge=0)] = None
    properties: Annotated[list[OtherColumn], BeforeValidator(_listed)] = []

    @property
    def ids(self) -> list[str]:
        """What other columns give as the entity's own id."""
        cells = (cell for each in self.properties if each.pid == ID_PROPERTY for cell in each.v)
        return [cell if isinstance(cell, str) else cell.id for cell in cells][:_MAX_VALUES]

    @property
    def context(self) -> list[str]:
        """The texts of the other columns."""
        cells = (cell for each in self.properties if each.pid != ID_PROPERTY for cell in each.v)
        texts = (cell if isinstance(cell, str) else cell.name or cell.id for cell in cells)
        return list(filter(None, texts))[:_MAX_VALUES]


_BATCH = TypeAdapter(dict[str, CellQuery])


def parse_queries(given: str) -> dict[str, CellQuery]:
    """Returns the queries in the field `queries`, by their keys."""
    try:
        return _BATCH.validate_json(given)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, ("queries", *first["loc"][:4])))
        raise MentionaryError(f'{place:.200}: {first["msg"]}. Give such as {{"q0": {{"query": "Paris"}}}}.') from error
