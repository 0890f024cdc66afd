"""What goes over the wire, with its limits."""

from typing import Annotated, Generic, Literal, TypeVar, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, StrictBool, create_model

from simcluster import options
from simcluster.options import Level, Method
from simcluster.store import records

T = TypeVar("T")

Text = Annotated[str, Field(max_length=options.MAX_SERVED_CHARACTERS)]
Id = Annotated[str, Field(min_length=1, max_length=options.MAX_SERVED_CHARACTERS)]
Threshold = Annotated[float, Field(ge=0, le=1, description="The least score")]
HitCount = Annotated[int, Field(ge=1, le=options.MAX_SERVED_HITS, description="The most hits for a text")]
Batch = Annotated[list[T], Field(max_length=options.MAX_BATCH, fail_fast=True)]
Cells = Annotated[dict[Text, Text], Field(examples=[{"price": "3.49"}])]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class SearchOptions(Body):
    k: HitCount = options.HITS
    method: Method = options.METHOD
    threshold: Threshold | None = None
    offers: bool = Field(False, description="Judge `relation` as for offers from many shops")
    diverse: bool = Field(False, description="Leave out near-duplicates of better hits")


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


class Decision(Body):
    left_id: Id
    right_id: Id
    same: StrictBool


class Paging(BaseModel):
    offset: int = Field(0, ge=0, lt=2**31)
    limit: int = Field(options.PAGE_SIZE, ge=1, le=options.MAX_BATCH)

    @property
    def span(self) -> slice:
        return slice(self.offset, self.offset + self.limit)


class Grouping(BaseModel):
    offers: bool = Field(False, description="The rows are offers from many shops")
    source: Text | None = Field(None, description="The shop's column. A group holds one offer from each")


class GroupPaging(Grouping, Paging):
    pass


class ClusterPaging(Paging):
    k: int | None = Field(
        None, ge=1, le=options.MAX_SERVED_CLUSTERS, description="Chosen from the data if left out"
    )


class Problem(BaseModel):
    detail: str


class Health(BaseModel):
    status: Literal["ok"] = "ok"


class Hit(BaseModel):
    id: str
    title: str
    score: float
    relation: str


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
Info = create_model("Info", name=str, read_only=bool, **get_type_hints(records.Info))


class Member(BaseModel):
    id: str
    title: str
    score: float


class Group(BaseModel):
    group_id: str
    size: int
    members: list[Member] = Field(description=f"The representative, then others: {options.PAGE_SIZE} at most")


class Cluster(BaseModel):
    cluster: int
    label: str
    size: int
    examples: list[str]


class Side(BaseModel):
    id: str
    title: str
    pieces: list[tuple[str, bool]] = Field(description="The title in pieces, true where the other differs")
    columns: dict[str, str]


class DoubtfulPair(BaseModel):
    left: Side
    right: Side
    score: float
    threshold: float
    relation: str
    reason: str


class KeptDecision(BaseModel):
    left_id: str
    right_id: str
    left_title: str
    right_title: str
    same: bool
    stale: bool = Field(description="Not applied, because a title has changed or an item is gone")


class Page(BaseModel, Generic[T]):
    total: int
    results: list[T]
