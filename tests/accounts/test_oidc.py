import subprocess
import sys
from copy import copy
from datetime import timedelta
from uuid import uuid4

import aiohttp
import pytest
from yarl import URL

from plait.accounts import vouching
from tests.accounts.provider import SECRET, running_provider
from tests.accounts.visitor import PASSWORD, Visitor, invite, status_of
from tests.operating.inside import node_of
from tests.support.account import Refused
from tests.support.waiting import until

CONFIRMED = (
    "SELECT FROM identities WHERE person = $1 AND vouched >= asked AND asked > now() - interval '30 min'"
)


@pytest.fixture(scope="module")
async def provider(shared_workspace):
    async with running_provider(shared_workspace) as settings:
        yield settings


@pytest.fixture(autouse=True)
async def configured(administrator, provider):
    await administrator.call("PUT", "/api/admin/oidc", provider)


def identity(name=None):
    return f"{uuid4()}/{name or uuid4()}"


async def visit_provider(visitor, account, tamper=(), **departure):
    """What the provider sends the browser back with."""
    url = URL((await visitor.call("POST", "/api/oidc/begin", departure))["url"]).update_query(dict(tamper))
    async with aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True)) as http:
        form = await http.get(url)
        back = await http.get(form.url.with_query(account=account))
    return {key: back.url.query[key] for key in ("code", "state")}


async def sign_in(visitor, account, **departure):
    await visitor.call("POST", "/api/oidc/finish", await visit_provider(visitor, account, **departure))
    return await visitor.account()


async def linked(workspace, person):
    visitor, account = Visitor(workspace), identity()
    await visitor.sign_in(person.name, person.password)
    await sign_in(visitor, account, link=True)
    return account


async def test_a_newcomer_needs_an_invitation_once(workspace, administrator):
    account, project = identity(), await administrator.new_project()
    assert await status_of(sign_in(Visitor(workspace), account)) == 401
    token = await invite(administrator, project, "editor")
    newcomer = await sign_in(Visitor(workspace), account, invitation=token)
    assert newcomer.name == account.partition("/")[2]
    await newcomer.new_chat(project)
    assert (await sign_in(Visitor(workspace), account)).id == newcomer.id
    assert await status_of(sign_in(Visitor(workspace), identity(), invitation=token)) == 404


async def test_the_same_name_is_not_the_same_person(workspace, administrator, owner):
    namesake = identity(owner.name)
    assert await status_of(sign_in(Visitor(workspace), namesake)) == 401
    newcomer = await sign_in(Visitor(workspace), namesake, invitation=await invite(administrator))
    assert (newcomer.name, newcomer.id != owner.id) == (f"{owner.name} 2", True)


async def test_the_same_subject_at_another_issuer_is_not_the_same_person(workspace, administrator, owner):
    account = await linked(workspace, owner)
    async with running_provider(workspace) as other:
        with pytest.raises(Refused, match="Enter the client secret"):
            await administrator.call("PUT", "/api/admin/oidc", other | {"secret": None})
        await administrator.call("PUT", "/api/admin/oidc", other)
        assert await status_of(sign_in(Visitor(workspace), account)) == 401


async def test_an_account_is_linked_to_one_person_until_they_unlink_it(
    workspace, administrator, owner, guest
):
    account, visitor = await linked(workspace, owner), Visitor(workspace)
    assert (await sign_in(Visitor(workspace), account)).id == owner.id
    await visitor.sign_in(guest.name, guest.password)
    assert await status_of(sign_in(visitor, account, link=True)) == 409
    await owner.call("DELETE", "/api/oidc/link")
    assert (await sign_in(visitor, account, link=True)).id == guest.id
    await administrator.call("PATCH", f"/api/admin/people/{guest.id}", {"disabled": True})
    assert await status_of(sign_in(Visitor(workspace), account)) == 403


async def test_the_only_way_in_cannot_be_unlinked(workspace, administrator):
    newcomer = await sign_in(Visitor(workspace), identity(), invitation=await invite(administrator))
    assert await status_of(newcomer.call("DELETE", "/api/oidc/link")) == 409
    await newcomer.call("PUT", "/api/password", {"password": PASSWORD})
    await newcomer.call("DELETE", "/api/oidc/link")
    await Visitor(workspace).sign_in(newcomer.name, PASSWORD)


async def review(workspace, person, **ago):
    """As if the provider had last been asked about the person, and last confirmed them, that long ago."""
    await workspace.sql(
        "UPDATE identities SET asked = now() - $2::interval, vouched = now() - $2::interval WHERE person = $1",
        *(person.id, timedelta(**ago)),
    )
    await vouching.review(await node_of(workspace))


async def test_someone_removed_at_the_provider_is_shut_out(workspace, administrator, provider, owner):
    account, token = (
        await linked(workspace, owner),
        await owner.call("POST", "/api/tokens", {"name": "script"}),
    )
    script = copy(owner)
    script.token = token["token"]
    for _ in range(2):
        await review(workspace, owner, hours=1)
        await until(lambda: workspace.sql(CONFIRMED, owner.id))
        await owner.call("GET", "/api/session")
    await workspace.http.get(f"{provider['issuer']}/remove", params={"account": account})
    await review(workspace, owner, hours=1)
    await until(lambda: is_refused(owner))
    assert await is_refused(script)
    with pytest.raises(Refused, match="has to confirm"):
        await Visitor(workspace).sign_in(owner.name, owner.password)
    await administrator.call("DELETE", "/api/admin/oidc")
    await Visitor(workspace).sign_in(owner.name, owner.password)


async def test_with_no_refresh_token_a_sign_in_through_the_provider_lasts_a_week(workspace, owner):
    account = await linked(workspace, owner)
    await workspace.sql("UPDATE identities SET sealed_refresh = NULL WHERE person = $1", owner.id)
    await review(workspace, owner, days=6)
    assert not await is_refused(owner)
    await review(workspace, owner, days=8)
    assert await is_refused(owner)
    assert (await sign_in(Visitor(workspace), account)).id == owner.id
    await Visitor(workspace).sign_in(owner.name, owner.password)


async def test_a_provider_that_does_not_serve_the_site_shuts_nobody_out(
    workspace, administrator, provider, owner
):
    await linked(workspace, owner)
    await administrator.call("PUT", "/api/admin/oidc", provider | {"secret": "expired"})
    await review(workspace, owner, days=8)
    in_time = "SELECT FROM identities WHERE person = $1 AND vouched > now() - interval '7 days'"
    await until(lambda: workspace.sql(in_time, owner.id))
    assert not await workspace.sql(CONFIRMED, owner.id)
    await workspace.sql("UPDATE identities SET asked = now() - interval '2 min' WHERE person = $1", owner.id)
    await vouching.review(await node_of(workspace))
    assert not await is_refused(owner)


async def is_refused(account):
    return await status_of(account.call("GET", "/api/session")) == 401


async def test_a_code_works_only_in_the_browser_and_the_attempt_that_asked_for_it(workspace, owner):
    account, mine, other = await linked(workspace, owner), Visitor(workspace), Visitor(workspace)
    arrival, others = await visit_provider(mine, account), await visit_provider(other, account)
    for visitor in (Visitor(workspace), other):
        with pytest.raises(Refused, match="another browser"):
            await visitor.call("POST", "/api/oidc/finish", arrival)
    with pytest.raises(Refused, match="invalid_grant"):
        await other.call("POST", "/api/oidc/finish", arrival | {"state": others["state"]})


async def test_an_id_token_needs_the_nonce_and_the_providers_signature(workspace, provider, owner):
    account = await linked(workspace, owner)
    with pytest.raises(Refused, match="nonce"):
        await sign_in(Visitor(workspace), account, tamper={"nonce": "another"})
    await workspace.http.get(f"{provider['issuer']}/publish-a-wrong-key-once")
    with pytest.raises(Refused, match="signature"):
        await sign_in(Visitor(workspace), account)


async def test_the_secret_is_sealed_kept_and_never_shown(workspace, administrator, provider, owner):
    await administrator.call("PUT", "/api/admin/oidc", provider | {"label": "Office", "secret": None})
    shown = await administrator.call("GET", "/api/admin/sign-in")
    assert shown["provider"]["label"] == "Office"
    await linked(workspace, owner)
    assert SECRET not in str([shown, await workspace.sql("SELECT * FROM sign_in_settings"), workspace.log])


async def test_an_address_that_is_no_provider_is_not_saved(workspace, administrator, provider):
    for issuer, reason in ((workspace.url, "No OpenID Connect provider"), ("no scheme", "https://")):
        with pytest.raises(Refused, match=reason):
            await administrator.call("PUT", "/api/admin/oidc", provider | {"issuer": issuer})
    assert (await administrator.call("GET", "/api/admin/sign-in"))["provider"]["issuer"] == provider["issuer"]


def test_the_server_starts_without_importing_authlib():
    subprocess.run(
        [sys.executable, "-c", "import sys, plait.serve; assert 'authlib' not in sys.modules"], check=True
    )
