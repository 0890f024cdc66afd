"""Reading and changing items. A write is on disk before it is answered."""

from fastapi import APIRouter

from simcluster.service import schemas
from simcluster.service.routes.shared import PathId, Reader, Writer
from simcluster.store.info import describe
from simcluster.store.records import Item

router = APIRouter()


@router.get("/items/{id:id}", tags=["Items"], response_model=schemas.StoredItem)
def get_item(served: Reader, id: PathId) -> dict[str, object]:
    return served.index.get(id)._asdict()


@router.put("/items/{id:id}", tags=["Items"], response_model=schemas.Added)
def put_item(served: Writer, id: PathId, content: schemas.ItemContent) -> dict[str, object]:
    """Add an item, or update it and keep its other columns."""
    return served.index.add(Item(id, content.title, content.columns))._asdict()


@router.delete("/items/{id:id}", tags=["Items"], status_code=204)
def delete_item(served: Writer, id: PathId) -> None:
    served.index.remove(id)


@router.post("/items", tags=["Items"], response_model=schemas.Added)
def put_items(served: Writer, batch: schemas.Items) -> dict[str, object]:
    """Add or update many items, all or none."""
    return served.index.add([Item(item.id, item.title, item.columns) for item in batch.items])._asdict()


@router.get("/info", tags=["Index"], response_model=schemas.Info)
def info(served: Reader) -> dict[str, object]:
    """What the index holds."""
    return {
        "name": served.folder.path.name,
        "read_only": served.read_only,
        "grouping": served.way()._asdict(),
        **describe(served.folder)._asdict(),
    }
