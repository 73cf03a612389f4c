"""Resumable uploads. A finished one becomes a file or an attachment through a command."""

from typing import Annotated, Any
from uuid import UUID

from litestar import Request, post, put
from msgspec import Meta, Struct

from plait.accounts.tokens import Session
from plait.blobs.store import CHUNK_BYTES, Blob
from plait.node import Node
from plait_sync.database import Pool, Sql
from plait_sync.frames import Person
from plait_sync.problems import Refusal, unavailable


class UploadRequest(Struct):
    id: UUID
    size: Annotated[int, Meta(ge=0)]


class Upload(Struct):
    size: int
    received: int
    """The offset of the next chunk."""
    chunk_size: int = CHUNK_BYTES


def check_size(node: Node, size: int) -> None:
    if size > node.config.max_upload_mb * 2**20:
        raise Refusal("too_large", f"A file can have up to {node.config.max_upload_mb} MB.")


async def _find(sql: Pool | Sql, person: Person, id: UUID) -> Upload:
    row = await sql.fetchrow("SELECT size, received FROM blobs WHERE id = $1 AND person = $2", id, person.id)
    if row is None:
        raise Refusal("not_found", "There is no such upload of yours. Upload the file again.")
    return Upload(*row)


async def finished(sql: Sql, person: Person, id: UUID) -> Blob:
    upload = await _find(sql, person, id)
    if upload.received < upload.size:
        raise Refusal("conflict", f"The upload has only {upload.received:,} of its {upload.size:,} bytes.")
    return Blob(id, upload.size)


@post("/uploads", status_code=200, summary="Begin an upload, or learn where to resume it")
async def begin_upload(data: UploadRequest, node: Node, session: Session) -> Upload:
    check_size(node, data.size)
    pool = node.engine.pool
    # An upload can begin again after it was swept, and must not lose its new chunks to that sweep.
    await pool.execute("DELETE FROM discarded_blobs WHERE id = $1 AND due > now()", data.id)
    if await pool.fetchval("SELECT 1 FROM discarded_blobs WHERE id = $1", data.id):
        raise unavailable()
    await pool.execute(
        "INSERT INTO blobs (id, person, size) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
        *(data.id, session.person.id, data.size),
    )
    upload = await _find(pool, session.person, data.id)
    if upload.size != data.size:
        raise Refusal("conflict", "This id belongs to an upload of another size. Give each upload a new id.")
    return upload


@put(
    "/uploads/{id:uuid}", request_max_body_size=CHUNK_BYTES, summary="Send the chunk that starts at `offset`"
)
async def put_chunk(
    id: UUID, offset: int, request: Request[Any, Any, Any], node: Node, session: Session
) -> Upload:
    pool = node.engine.pool
    upload, chunk = await _find(pool, session.person, id), await request.body()
    # A repeated or misplaced chunk changes nothing, and the answer says where to go on.
    if offset != upload.received or offset == upload.size:
        return upload
    if len(chunk) != (expected := min(CHUNK_BYTES, upload.size - offset)):
        raise Refusal("invalid", f"The chunk at {offset:,} must have {expected:,} bytes, not {len(chunk):,}.")
    await node.blobs.put_chunk(id, offset // CHUNK_BYTES, chunk)
    await pool.execute(
        "UPDATE blobs SET received = $2 WHERE id = $1 AND received = $3", id, offset + expected, offset
    )
    return await _find(pool, session.person, id)


ROUTES = [begin_upload, put_chunk]
