"""Request bodies in each format."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
import polars as pl

from .context import Row

XLSX_CONTENT_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


@dataclass(frozen=True)
class Body:
    content: bytes | Path
    content_type: str = "text/csv"
    headers: dict[str, str] = field(default_factory=dict)

    def count_bytes(self) -> int:
        return self.content.stat().st_size if isinstance(self.content, Path) else len(self.content)


def build_json_body(value: Any) -> Body:
    return Body(msgspec.json.encode(value), "application/json")


def build_workbook_body(frame: pl.DataFrame) -> Body:
    file = io.BytesIO()
    frame.write_excel(file)
    return Body(file.getvalue(), XLSX_CONTENT_TYPE)


def build_multipart_body(**values: bytes | Row) -> Body:
    """Encodes a dictionary as a JSON part."""
    parts = {n: v if isinstance(v, bytes) else msgspec.json.encode(v) for n, v in values.items()}
    boundary = "------------------------d74496d66958873e"
    header = '--{0}\r\nContent-Disposition: form-data; name="{1}"; filename="{1}"\r\n\r\n'
    content = b"".join(header.format(boundary, n).encode() + p + b"\r\n" for n, p in parts.items())
    return Body(
        content + f"--{boundary}--\r\n".encode(), f"multipart/form-data; boundary={boundary}"
    )


def select_fields(rows: list[Row], fields: Sequence[str] = ("species", "cp")) -> list[Row]:
    return [{name: row[name] for name in fields} for row in rows]
