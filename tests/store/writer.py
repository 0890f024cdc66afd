"""Carry out the steps on standard input, and print a line when each is acknowledged."""

import json
import resource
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
        elif action == "limit_files":
            resource.setrlimit(resource.RLIMIT_FSIZE, (rows, rows))
        else:
            index.compact()
    except StoreError as error:
        print(error, flush=True)
    else:
        print("done", flush=True)
