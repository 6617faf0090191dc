"""Turns a route's result, or its error, into a response."""

import gzip
import io
import ipaddress
from collections.abc import Callable
from typing import Any

import msgspec
from werkzeug import Request, Response

from tb_timeline_plugin.catalog.catalog import Catalog
from tb_timeline_plugin.errors import (
    NotFoundError,
    ProfileError,
    UsageError,
    format_error,
    is_transient,
)
from tb_timeline_plugin.model.packing import pack
from tb_timeline_plugin.server.query import Query
from tb_timeline_plugin.store.background import BackgroundStore, Converting

# Returns a response, or anything that msgspec can encode, with columns in it.
Route = Callable[[Query], object]

_COMPRESS_FROM_BYTES = 4096
_encode = msgspec.json.Encoder(enc_hook=lambda column: column.tolist()).encode


def application(route: Route, catalog: Catalog, store: BackgroundStore) -> Callable[..., Any]:
    @Request.application
    def answer(request: Request) -> Response:
        response = _respond(route, Query(request.args, catalog, store))
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Cache-Control"] = "no-cache"
        if _is_worth_compressing(request, response):
            response.set_data(gzip.compress(response.get_data(), compresslevel=1))
            response.content_encoding = "gzip"
        return response

    return answer


def _respond(route: Route, query: Query) -> Response:
    try:
        is_binary = query.choice("format", ("json", "binary")) == "binary"
        result = route(query)
    except Converting as converting:
        return _json(
            {"progress": converting.status.progress, "stage": converting.status.stage}, 202
        )
    except ProfileError as error:
        return _json({"error": f"This profile cannot be read: {error}."}, 422)
    except UsageError as error:
        return _json({"error": str(error)}, 404 if isinstance(error, NotFoundError) else 400)
    except Exception as error:
        if not is_transient(error):
            raise
        return _json({"error": f"The server cannot answer now: {format_error(error)}."}, 503)
    if isinstance(result, Response):
        return result
    if not is_binary:
        return _json(result, 200)
    packed = io.BytesIO()
    pack(result, packed)
    return Response(packed.getvalue(), mimetype="application/octet-stream")


def _json(value: object, status: int) -> Response:
    return Response(_encode(value), status, mimetype="application/json")


def _is_worth_compressing(request: Request, response: Response) -> bool:
    """On loopback, compressing takes longer than sending. A proxy there may lead anywhere."""
    if (response.content_length or 0) < _COMPRESS_FROM_BYTES or response.is_streamed:
        return False
    try:
        is_local = ipaddress.ip_address(request.remote_addr or "").is_loopback
    except ValueError:
        is_local = False
    return request.accept_encodings["gzip"] > 0 and (
        not is_local or "X-Forwarded-For" in request.headers
    )
