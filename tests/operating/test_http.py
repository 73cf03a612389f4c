import re
from uuid import uuid4

import pytest
from yarl import URL

from ops import generate_types
from plait.commands import HANDLERS


async def test_openapi_describes_every_command_and_resolves(owner):
    response = await owner.request("GET", "/api/openapi.json")
    schema = await response.json()
    body = schema["paths"]["/api/commands"]["post"]["requestBody"]["content"]["application/json"]["schema"]
    assert set(body["discriminator"]["mapping"]) == {command.__struct_config__.tag for command in HANDLERS}
    assert set(re.findall(r'"#/components/schemas/(.+?)"', await response.text())) <= set(
        schema["components"]["schemas"]
    )
    assert {"/healthz", "/api/chats/{id}/messages", "/api/files/{id}/content"} <= set(schema["paths"])


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ("{", 400, "not valid"),
        (f'{{"id": "{uuid4()}", "type": "chat.explode"}}', 400, "chat.explode"),
        (f'{{"id": "{uuid4()}", "type": "chat.create"}}', 400, "chat_id"),
        ('{"x":' + "[" * 100_000, 400, "not valid"),
        (" " * (4 * 2**20 + 1), 413, "limit"),
    ],
    ids=["broken", "unknown type", "missing field", "deep", "huge"],
)
async def test_a_bad_command_is_refused_with_its_cause(owner, body, status, cause):
    response = await owner.request("POST", "/api/commands", data=body)
    assert response.status == status
    assert cause in (await response.json())["message"]


async def test_pages_serve_the_app_and_nothing_outside_its_folder(workspace):
    page = await workspace.http.get(f"{workspace.url}/p/{uuid4()}")
    assert "default-src 'self'" in page.headers["content-security-policy"]
    index = await page.text()
    for path in ("/../cli.py", "/%2e%2e/cli.py", "//etc/passwd", "/" + "%D1%8F" * 150):
        assert await (await workspace.http.get(URL(workspace.url + path, encoded=True))).text() == index
    for path in ("/api/nothing", "/assets/nothing.js"):
        assert (await workspace.http.get(workspace.url + path)).status == 404


def test_the_typescript_types_match_the_python_ones():
    for path, text in generate_types.generated().items():
        assert path.read_text(encoding="utf-8") == text, "Run `make types`."
