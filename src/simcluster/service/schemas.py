"""What goes over the wire, with its limits."""

from typing import Annotated, Any, Generic, Literal, TypeVar, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, create_model

from simcluster import options
from simcluster.options import Level, Method
from simcluster.service import limits
from simcluster.store import records

T = TypeVar("T")

Text = Annotated[str, Field(max_length=limits.MAX_CHARACTERS)]
Id = Annotated[str, Field(min_length=1, max_length=limits.MAX_CHARACTERS)]
Threshold = Annotated[float, Field(ge=0, le=1, description="The least score")]
HitCount = Annotated[int, Field(ge=1, le=limits.MAX_HITS, description="The most hits for a text")]
Batch = Annotated[list[T], Field(max_length=limits.MAX_BATCH, fail_fast=True)]
Cell = Annotated[str, Field(max_length=limits.MAX_CELL_CHARACTERS)]
Cells = Annotated[dict[Text, Cell], Field(examples=[{"price": "3.49"}])]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class SearchOptions(Body):
    k: HitCount = options.HITS
    method: Method = options.METHOD
    threshold: Threshold | None = None
    offers: bool = Field(False, description="Judge `relation` as for offers from many shops")
    diverse: bool = Field(False, description="Leave out near-duplicates of better hits")
    columns: bool = Field(False, description="Give each hit's other columns too")


class Search(SearchOptions):
    model_config = ConfigDict(extra="ignore")

    q: Text = Field(description="A title, or a few words")


class BatchSearch(SearchOptions):
    queries: Batch[Text] = Field(examples=[["grape juice", "dish soap"]])
    where: Cells = Field({}, description="Only items whose columns have these values", max_length=16)


class Ranked(Body):
    titles: Batch[Text] = Field(description="Best first")
    level: Level = options.DIVERSE_LEVEL
    threshold: Threshold | None = None


class ItemContent(Body):
    title: Text | None = Field(None, examples=["Frozen Peas 500 g"])
    columns: Cells = Field({}, description="Columns that are left out keep their values")


class Item(ItemContent):
    id: Id


class Items(Body):
    items: Batch[Item]


class Incoming(ItemContent):
    id: Id | None = Field(None, description="Its place in the list, from 1, if left out")


class Match(Body):
    items: Batch[Incoming]
    strict: bool = Field(False, description="The items are worded as the catalogue's are")
    threshold: Threshold | None = None


class Classify(Body):
    items: Batch[Incoming]
    label: Text | None = Field(
        None, description="The catalogue's column. By default, the one with the role category"
    )


class Paging(BaseModel):
    offset: int = Field(0, ge=0, lt=2**31)
    limit: int = Field(limits.PAGE_SIZE, ge=1, le=limits.MAX_BATCH)

    @property
    def span(self) -> slice:
        return slice(self.offset, self.offset + self.limit)


class Filter(Paging):
    q: Text = Field("", description="Words that must all be there, or an id")


class Way(Body):
    offers: bool = Field(False, description="The rows are offers from many shops")
    source: Text | None = Field(None, description="The shop's column. A group holds one offer from each")


class Problem(BaseModel):
    detail: str


class Health(BaseModel):
    status: Literal["ok"] = "ok"


class Hit(BaseModel):
    id: str
    title: str
    score: float
    relation: str
    reason: str = Field("", description="Such as how a variant differs. Left out if there is none")
    read_as: str = Field("", description="The query with its typos corrected. Left out if it had none")
    columns: dict[str, str] = Field({}, description="Only if they were asked for")


class Hits(BaseModel):
    hits: list[Hit]


class BatchHits(BaseModel):
    results: list[Hits] = Field(description="One for each query, in order")


class Diversified(BaseModel):
    kept: list[int] = Field(description="Positions in the given list, from 0")
    titles: list[str]
    diversity_before: float
    diversity_after: float


class StoredItem(BaseModel):
    id: str
    title: str
    columns: dict[str, str]


Added = create_model("Added", **get_type_hints(records.Added))
Info = create_model("Info", name=str, read_only=bool, grouping=Way, **get_type_hints(records.Info))


class Member(StoredItem):
    score: float


class Results(BaseModel):
    results: list[dict[str, Any]] = Field(description="One for each item, with the command's columns")


class Page(BaseModel, Generic[T]):
    total: int
    results: list[T]
