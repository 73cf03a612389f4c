import asyncio
import shutil
from contextlib import suppress
from copy import copy
from types import SimpleNamespace

import aiohttp
import psutil
import pytest
from platformdirs import user_cache_path

from plait.embedded import meilisearch
from plait.files import tree
from plait.search import changes
from plait.search.sources import EVERYTHING
from plait_search.meili import Meili, MeiliError
from tests.support.account import Refused
from tests.support.samples import zipped
from tests.support.scripted_model import ToolCall
from tests.support.searching import filled_chat, found, holding, ids, search
from tests.support.transcript import cards
from tests.support.waiting import until
from tests.support.workspace import Workspace, reserve_port


def meilisearch_of(server):
    return [child for child in psutil.Process(server.pid).children() if child.name() == "meilisearch"]


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


async def index_of(workspace):
    return [name for (name,) in await workspace.sql("SELECT name FROM search_indexes WHERE ready")]


async def refusal(account):
    async def refused():
        try:
            await search(account, "anything")
        except Refused as error:
            return error.status == 503 and error.message

    return await until(refused)


async def start_node(owner, name, settings):
    """A server with a data folder of its own, and the same account there."""
    host = owner.workspace
    port = host.cleanup.enter_context(reserve_port()).getsockname()[1]
    (data := host.folder / name).mkdir()
    shutil.copy(host.data / "secret.key", data)
    (data / "blobs").symlink_to(host.data / "blobs")
    process = host.launch("serve", "--data", data, "--port", str(port), "--no-worker", **settings)
    there = copy(owner)
    there.workspace = SimpleNamespace(http=host.http, url=f"http://127.0.0.1:{port}")
    await host._ready(process, there.workspace.url)
    return SimpleNamespace(process=process, owner=there)


async def test_the_built_in_meilisearch_is_private_and_the_index_survives_crashes_and_losses():
    async with Workspace.running(PLAIT_SEARCH=None) as site:
        owner = await site.account()
        first = await owner.new_file("a.md", "Bergamot")
        await found(owner, "bergamot", first)
        (process,), name = meilisearch_of(site.server), await index_of(site)
        (address,) = [one.laddr for one in process.net_connections() if one.status == "LISTEN"]
        assert address.ip == "127.0.0.1" and "--no-analytics" in process.cmdline()
        async with site.http.get(f"http://127.0.0.1:{address.port}/indexes") as response:
            assert response.status == 401

        async with holding(site, "LOCK readings"):
            archive = await owner.upload_file("b.zip", zipped({"b.txt": "Orris"}))
            (site.data / "blobs").rename(site.data / "away")
        await until(lambda: "cannot be indexed now" in site.log)
        await found(owner, "zip", archive)
        (site.data / "away").rename(site.data / "blobs")

        # Killed between the index's commit and the database's, then written to while nothing indexes.
        chat, (second,) = await filled_chat(owner, ["Bergamot again"])
        site.arm("search.after_index")
        with suppress(aiohttp.ClientError):  # A round that was under way may get there first.
            await owner.command("chat.rename", chat_id=chat, title="Renamed")
        await site.exited()
        await until(lambda: has_ended(process))
        async with (await site.engine()).transaction() as tx:
            (await tree.text_of(tx, first)).append(" and neroli")
        await site.start()
        await found(owner, "bergamot", first, second)
        await found(owner, "neroli", first)
        await found(owner, "orris", archive)
        assert await index_of(site) == name

        (process,) = meilisearch_of(site.server)
        (site.data / "search/indexes/VERSION").write_text("0.1.0")
        process.kill()
        await until(lambda: "did not start" in site.log)
        await found(owner, "bergamot", first, second)
        assert await index_of(site) != name

        (process,) = meilisearch_of(site.server)
        await site.stop()
        assert has_ended(process)
        shutil.rmtree(site.data / "search")
        assert await site.exited(site.launch("reindex", "--data", site.data)) == 0
        assert "The index is rebuilt. 6 passages" in site.log and "Traceback" not in site.log


async def test_reindex_repairs_the_passages_while_search_keeps_answering(workspace, owner):
    file, lost = await owner.new_file("a.md", "Vetiver"), await owner.new_file("b.md", "Labdanum")
    await found(owner, "vetiver", file)
    await found(owner, "labdanum", lost)
    await workspace.sql("DELETE FROM passages WHERE thing = $1", lost)
    before, command = await index_of(workspace), workspace.launch("reindex", "--data", workspace.data)
    while command.poll() is None:
        assert await ids(owner, "vetiver") == [file]
        await asyncio.sleep(0.02)
    assert command.returncode == 0 and await index_of(workspace) != before
    assert await ids(owner, "labdanum") == await ids(owner, "b.md") == [lost]


async def test_one_node_indexes_for_all_and_another_takes_over(embeddings):
    # The database is outside both nodes, and has no pgvector.
    async with Workspace.running() as host:
        await host.sql("ALTER DATABASE postgres SET extension_control_path = '/nowhere'")
        settings = {"PLAIT_DATABASE_URL": host.postgres.url, "PLAIT_SEARCH": None, **embeddings.settings}
        owner, nodes = await host.account(), []
        assert "switched off" in await refusal(owner)
        for name in ("first", "second"):
            nodes.append(await start_node(owner, name, settings))
            await found(nodes[-1].owner, "anything")
        first, second = nodes
        file = await second.owner.new_file("a.md", "Galbanum")
        await found(second.owner, "galbanum", file)
        assert (len(meilisearch_of(first.process)), meilisearch_of(second.process)) == (1, [])
        assert "no pgvector" in host.log

        await host.sql("UPDATE search_state SET host = 'elsewhere'")
        assert "PLAIT_MEILI_URL" in await refusal(second.owner)
        await host.kill(first.process)
        later = await second.owner.new_file("b.md", "Galbanum too")
        await found(second.owner, "galbanum", file, later)
        assert "Traceback" not in host.log


@pytest.fixture
def dead_proxy():
    """Settings under which any request that goes by the proxy fails."""
    with reserve_port() as port:
        yield {"http_proxy": f"http://127.0.0.1:{port.getsockname()[1]}", "no_proxy": None, "NO_PROXY": None}


async def test_an_outside_meilisearch_may_be_down_or_the_database_restored(tmp_path, dead_proxy):
    async with (
        meilisearch.running(user_cache_path("plait"), tmp_path) as outside,
        Workspace.running(
            PLAIT_SEARCH=None, PLAIT_MEILI_URL=outside.url, PLAIT_MEILI_KEY=outside.key, **dead_proxy
        ) as site,
    ):
        owner, meili = await site.account(), Meili(outside.url, outside.key)
        with pytest.raises(MeiliError, match="does not accept the key"):
            await Meili(outside.url, "wrong").call(lambda client: client.get_indexes())
        await meili.change(lambda client: client.create_index("somebody-elses"))
        file, chat = await owner.new_file("a.md", "Benzoin"), await owner.new_chat()
        await found(owner, "benzoin", file)
        assert meilisearch_of(site.server) == []

        # The database goes back to before the index was told of a deletion.
        tables = ["search_indexes", "search_sources", "passages"]
        for table in tables:
            await site.sql(f"CREATE TABLE saved_{table} AS TABLE {table}")
        (name,) = await index_of(site)
        await owner.command("file.delete", file_id=file)

        async def is_deleted():
            return not (await meili.call(lambda client: client.index(name).search("benzoin")))["hits"]

        await until(is_deleted)
        await until(lambda: site.sql("SELECT WHERE NOT EXISTS (TABLE passage_removals)"))
        await (await site.engine()).pool.execute(
            ";".join(f"DELETE FROM {table}; INSERT INTO {table} TABLE saved_{table}" for table in tables)
            + "; UPDATE files SET trashed = false"
        )
        await found(owner, "benzoin", file)

        async def indexes():
            return {index.uid for index in (await meili.call(lambda client: client.get_indexes()))["results"]}

        async def only_the_new_one_is_left():
            return await indexes() == {"somebody-elses", *await index_of(site)} - {name}

        await until(only_the_new_one_is_left)

        outside.process.kill()
        assert "Meilisearch does not answer" in await refusal(owner)
        site.model.reply(
            *(ToolCall(tool, {"query": "benzoin"}) for tool in ("search_project", "search_files"))
        )
        indexed, scanned = cards(await owner.ask(chat, "Look it up"))
        assert indexed["status"] == "failed" and "search_files" in indexed["result"]
        assert "1: Benzoin" in scanned["result"] and "Traceback" not in site.log


async def test_an_idle_indexer_looks_at_no_documents_and_a_commit_with_no_news_is_still_found(
    workspace, monkeypatch
):
    monkeypatch.setattr(changes, "SWEEP_SECONDS", 0)
    pool = (await workspace.engine()).pool
    # Within a transaction, PostgreSQL's statistics stand still, as they do on an idle site.
    async with pool.acquire() as sql:
        watcher = changes.Changes(sql)
        async with sql.transaction():
            assert await watcher.due() == set(EVERYTHING)
            assert await watcher.due() == set()
        await sql.execute("UPDATE documents SET fence = fence WHERE id = 'site'")
        await sql.execute("SELECT pg_stat_force_next_flush()")
        assert await until(watcher.due) == set(EVERYTHING)


async def test_a_file_that_never_goes_quiet_is_read_without_a_sweep(monkeypatch):
    monkeypatch.setattr(changes, "QUIET_SECONDS", 3600)
    monkeypatch.setattr(changes, "LONGEST_WAIT_SECONDS", 0.05)
    watcher = changes.Changes(None)
    watcher._next_sweep = float("inf")

    async def typed():
        watcher.heard.add("file:a")
        return await watcher.due()

    assert await until(typed) == {"file:a"}
