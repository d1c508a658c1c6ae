"""A JSON document whose arrays are kept beside it, in blocks that are named by their checksum.

An array that grows at its end keeps all its blocks but the last, so a day's run writes little.
"""

import json
import sqlite3
from collections.abc import Mapping
from hashlib import sha256
from typing import Any

import numpy as np

from tradebandit.errors import TradebanditError

BLOCK_BYTES = 1 << 15
INLINE = 16
"""An array of up to this many numbers stays in the document."""


def pack(document: Any) -> tuple[str, dict[str, memoryview]]:
    blocks: dict[str, memoryview] = {}

    def packed(value: np.ndarray | np.generic) -> Any:
        if value.dtype.kind not in "biuf":
            raise TradebanditError(
                f"The agent keeps an array of {value.dtype}; a journal stores only numbers."
            )
        if isinstance(value, np.generic):
            return value.item()
        form = {"dtype": value.dtype.name, "shape": value.shape}
        if value.size <= INLINE:
            return {"$array": value.ravel().tolist(), **form}
        data = np.ascontiguousarray(value, value.dtype.newbyteorder("<")).reshape(-1).view(np.uint8).data
        pieces = [data[start : start + BLOCK_BYTES] for start in range(0, len(data), BLOCK_BYTES)]
        names = [checksum(piece) for piece in pieces]
        blocks.update(zip(names, pieces, strict=True))
        return {"$blocks": names, **form}

    return json.dumps(document, default=packed), blocks


def unpack(text: str | bytes, blocks: Mapping[str, bytes]) -> Any:
    def unpacked(value: dict[str, Any]) -> Any:
        if "$array" in value:
            return np.array(value["$array"], value["dtype"]).reshape(value["shape"])
        if "$blocks" not in value:
            return value
        if any(checksum(blocks.get(name, b"")) != name for name in value["$blocks"]):
            raise sqlite3.DatabaseError("its arrays do not match their checksums")
        data = bytearray().join(blocks[name] for name in value["$blocks"])
        return np.frombuffer(data, np.dtype(value["dtype"]).newbyteorder("<")).reshape(value["shape"])

    return json.loads(text, object_hook=unpacked)


def checksum(data: bytes | memoryview) -> str:
    return sha256(data).hexdigest()
