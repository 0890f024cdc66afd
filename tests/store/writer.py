"""Carry out the steps on standard input, and print a line when each is acknowledged."""

import json
import sys

from simcluster import Index, Item, StoreError

index = Index.open(sys.argv[1])
for action, rows in json.load(sys.stdin):
    try:
        if action == "add":
            index.add([Item(*row) for row in rows.items()])
        elif action == "remove":
            index.remove(rows)
        elif action == "rebuild":
            Index.build({"id": list(rows), "title": list(rows.values())}).save(sys.argv[1], replace=True)
        else:
            index.compact()
    except StoreError as error:
        print(error, flush=True)
    else:
        print("done", flush=True)
