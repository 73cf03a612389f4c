import asyncio

import pytest
import zxingcpp
from PIL import Image, ImageOps

from plait_sync.frames import SIGNED_OUT
from tests.bridge.phone import pairing_code
from tests.support.account import Account, Refused
from tests.sync.line import Line

SHELL = "capacitor://localhost"


async def redeem(workspace, code, how="app", **headers):
    response = await workspace.http.post(
        f"{workspace.url}/api/pairings/{how}", json={"code": code}, headers=headers
    )
    return response.status, await response.json()


async def paired(owner):
    _, app = await redeem(owner.workspace, await pairing_code(owner))
    fields = {name: getattr(owner, name) for name in ("id", "name", "password", "project")}
    return Account(owner.workspace, token=app["token"], **fields), app["media_pass"]


async def status_of(workspace, path, method="GET", **headers):
    async with workspace.http.request(method, workspace.url + path, headers=headers) as response:
        return response.status


async def test_the_qr_code_holds_a_link_that_lets_one_device_in(workspace, owner):
    pairing = await owner.call("POST", "/api/pairings")
    side = len(pairing["qr"])
    modules = Image.frombytes(
        "L", (side, side), bytes(255 * (dark == "0") for dark in "".join(pairing["qr"]))
    )
    link = zxingcpp.read_barcode(ImageOps.scale(ImageOps.expand(modules, 4, 255), 4, Image.NEAREST)).text
    assert link == pairing["link"] and link.startswith(f"{workspace.url}/pair#")
    code = link.partition("#")[2]
    assert code not in str(await workspace.sql("SELECT pairings::text FROM pairings"))
    assert await redeem(workspace, code, "read") == (200, {"id": owner.id, "name": owner.name})
    assert await owner.call("GET", f"/api/pairings/{pairing['id']}") == {"used": False}

    answers = await asyncio.gather(*(redeem(workspace, code) for _ in range(8)))
    assert sorted(status for status, _ in answers) == [201] + [404] * 7
    assert await owner.call("GET", f"/api/pairings/{pairing['id']}") == {"used": True}
    assert [each["user_agent"][:8] for each in await owner.call("GET", "/api/devices")] == ["", "PlaitApp"]


async def test_a_code_ends_when_it_is_replaced_closed_or_old_and_with_its_device(workspace, owner):
    async def works(code):
        return (await redeem(workspace, code, "read"))[0] == 200

    replaced, pairing = await pairing_code(owner), await owner.call("POST", "/api/pairings")
    closed = pairing["link"].partition("#")[2]
    assert (await works(replaced), await works(closed)) == (False, True)
    await owner.call("DELETE", f"/api/pairings/{pairing['id']}")
    assert not await works(closed)

    old = await pairing_code(owner)
    await workspace.sql(
        "UPDATE pairings SET expires = now() WHERE maker IN (SELECT id FROM tokens WHERE person = $1)",
        owner.id,
    )
    assert (await redeem(workspace, old))[0] == 404
    orphan = await pairing_code(owner)
    await owner.call("DELETE", "/api/session")
    assert (await redeem(workspace, orphan))[0] == 404


async def test_another_site_cannot_sign_a_browser_in_with_a_code(workspace, owner):
    code = await pairing_code(owner)
    for origin in ("https://example.org", SHELL):
        assert (await redeem(workspace, code, "browser", origin=origin))[0] == 403
    assert (await redeem(workspace, code, "browser", origin=workspace.url))[0] == 201


async def test_a_pass_reads_files_alone_and_signing_out_ends_it_with_the_socket(workspace, owner, editor):
    (phone, key), file, hidden = await paired(owner), await owner.new_file(), await editor.new_file()
    content, line = f"/api/files/{file}/content?pass=", await Line.open(phone)
    assert await status_of(workspace, content + key) == 200
    assert await status_of(workspace, f"/api/files/{hidden}/content?pass={key}") == 404
    assert await status_of(workspace, content + key, "PUT") == 401
    assert await status_of(workspace, f"/api/session?pass={key}") == 401
    assert await status_of(workspace, "/api/session", authorization=f"Bearer {key}") == 401
    for wrong in (key[:-1], key.partition(".")[0], "ключ", "."):
        assert await status_of(workspace, content + wrong) == 401

    await owner.call("DELETE", f"/api/devices/{key.partition('.')[0]}")
    assert await line.close_code() == SIGNED_OUT
    assert await status_of(workspace, content + key) == 401
    with pytest.raises(Refused, match="401"):
        await phone.call("GET", "/api/session")


async def test_only_the_shells_origin_reads_answers_and_never_with_a_cookie(workspace, owner):
    async def allowed(origin, method):
        headers = (await owner.request(method, "/api/session", headers={"origin": origin})).headers
        assert "access-control-allow-credentials" not in headers
        return headers.get("access-control-allow-origin")

    for method in ("GET", "OPTIONS"):
        assert await allowed(SHELL, method) == SHELL
        for other in ("null", "http://localhost", f"{SHELL}.example.org"):
            assert await allowed(other, method) is None
    cookie = f"plait_session={owner.token}"
    assert await status_of(workspace, "/api/pairings", "POST", origin=SHELL, cookie=cookie) == 403
