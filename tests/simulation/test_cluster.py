"""Three nodes and two workers behind nginx, with Valkey and S3."""

import asyncio
import random
import ssl

import pytest
from websockets import InvalidStatus

from plait.config import Config
from plait.embedded.errors import SetupError
from plait.node import open_node
from plait_sync.frames import RESTARTING, Closed
from tests.operating.command_line import assert_done, assert_refused, plait
from tests.simulation.cluster import Cluster, ClusterFaults
from tests.simulation.run import simulate_on
from tests.support.scripted_model import Hold
from tests.support.transcript import Transcript, said, statuses
from tests.support.waiting import until
from tests.sync.line import Line

pytestmark = [pytest.mark.timeout(900)]


async def keeps_the_promises(cluster, seeds):
    outcome = await simulate_on(cluster, ClusterFaults(cluster), list(seeds), at_once=20)
    print(dict(outcome.seen))
    assert {seed: str(broken) for seed, broken in outcome.failures.items()} == {}
    assert "Traceback" not in outcome.log
    assert outcome.seen["saved checked"] and outcome.seen["answer done"]
    await cluster.tidy()


async def serves_files_from_any_node(cluster, owner):
    """nginx sends each chunk to the next node."""
    data = random.Random(0).randbytes(9 * 2**20)
    file = await owner.upload_file("large.bin", data)
    for node in cluster.nodes:
        headers = {"authorization": f"Bearer {owner.token}", "range": "bytes=4194300-4194310"}
        async with cluster.http.get(f"{node.url}/api/files/{file}/content", headers=headers) as response:
            assert await response.read() == data[4194300:4194311]
        assert not (node.data / "blobs").exists()
    trust = ssl.create_default_context(cafile=cluster.nginx.certificate)
    address = f"https://localhost:{cluster.nginx.tls_port}/api/files/{file}/content"
    async with cluster.http.get(
        address, headers={"authorization": headers["authorization"]}, ssl=trust
    ) as response:
        assert await response.read() == data
    return file, data


async def shows_presence_stops_and_revokes_across_nodes(cluster, owner):
    editor = await cluster.account("editor")
    project, (here, there, _) = await owner.new_project(editor=editor), cluster.nodes
    doc, chat = f"file:{await owner.new_file(project=project)}", await owner.new_chat(project)
    device = await owner.connect(here.sync_url)
    mine = await device.open(doc)
    mine.announce({})
    await device.until(lambda: mine.peers)
    theirs = await (await editor.connect(there.sync_url)).open(doc)
    theirs.announce({})
    await until(lambda: mine.doc.client_id in theirs.peers and theirs.doc.client_id in mine.peers)

    await cluster.valkey.kill()
    line, watching = (
        await Line.open(editor, doc, url=there.sync_url),
        await Transcript.open(editor, chat, there.sync_url),
    )
    cluster.model.reply("One ", Hold(), "two")
    await device.send({"type": "message.send", "chat_id": chat, "text": "Count"})
    await watching.shows(["Count", "One "])
    await device.send({"type": "turn.stop", "chat_id": chat})
    await until(lambda: watching.phase is None)
    await device.send({"type": "member.set", "project_id": project, "user": editor.name, "role": None})
    assert not (await line.next(Closed)).problem.retry
    await cluster.valkey.start()
    await cluster.hears(True)
    await cluster.tidy()


async def drains(cluster, owner):
    """The turn's worker never falls silent for long enough to be taken for dead, so only a handover moves it."""
    node, (first, second), chat = cluster.nodes[0], cluster.workers, await owner.new_chat()
    await asyncio.gather(*(cluster.stop(member.process) for member in (node, first, second)))
    patient = {"PLAIT_TAKEOVER_SECONDS": "600"}
    await asyncio.gather(node.start(PLAIT_DRAIN_SECONDS="600"), first.start(**patient))
    line, watching = await Line.open(owner, url=node.sync_url), await Transcript.open(owner, chat)
    cluster.model.reply("One ", Hold())
    cluster.model.reply("two")
    await owner.say(chat, "Count")
    await watching.shows(["Count", "One "])
    await second.start(**patient)
    assert await cluster.stop(first.process) == 0
    messages = await owner.settled(chat)
    assert (said(messages), statuses(messages)) == (["Count", "One two"], ["done", "done"])

    await watching.client.__aexit__()
    await until(lambda: sockets_are(node, 1))
    node.process.terminate()
    assert await line.close_code() == RESTARTING
    for path, status in [("healthz", 503), ("livez", 200)]:
        assert (await cluster.http.get(f"{node.url}/{path}")).status == status
    with pytest.raises(InvalidStatus, match="503"):
        await Line.open(owner, url=node.sync_url)
    for _ in cluster.nodes:
        await Line.open(owner)
    await cluster.kill(node.process)


async def sockets_are(node, count):
    return await node.metric("sockets") == count


async def turns_away_nodes_that_differ(cluster):
    for secret, advice in [(None, "secret.key"), (cluster.env["PLAIT_SECRET_KEY"], "PLAIT_BLOB_URL")]:
        config = Config(database_url=cluster.postgres.url, secret_key=secret)
        with pytest.raises(SetupError, match=f"Give every node the same {advice}"):
            async with open_node(config, cluster.folder / "stray", "share"):
                pass


async def moves_to_a_new_database_and_bucket(cluster, owner, file, data):
    """The new database belongs to an ordinary role, as at a hosting service."""
    backup, options = cluster.folder / "backup.zip", ("--data", cluster.folder / "tools")
    assert "PLAIT_SECRET_KEY" in assert_done(await plait("backup", backup, *options, **cluster.env))
    assert_refused(await plait("restore", backup, "--replace", *options, **cluster.env), "Stop every server")
    await cluster.sql("CREATE ROLE tenant LOGIN")
    await cluster.sql("CREATE DATABASE copy OWNER tenant")
    elsewhere = {
        "PLAIT_DATABASE_URL": cluster.postgres.url.replace("postgres@/postgres", "tenant@/copy"),
        "PLAIT_BLOB_URL": "s3://plait/copy",
    }
    assert_done(await plait("restore", backup, "--keep-access", *options, **cluster.env | elsewhere))
    await cluster.nodes[0].start(**elsewhere)
    headers = {"authorization": f"Bearer {owner.token}"}
    async with cluster.http.get(
        f"{cluster.nodes[0].url}/api/files/{file}/content", headers=headers
    ) as response:
        assert await response.read() == data


async def test_a_cluster_keeps_the_promises_through_faults_and_deploys():
    """One test, since starting a cluster is most of the cost."""
    async with Cluster.running() as cluster:
        await keeps_the_promises(cluster, range(12))
        owner = await cluster.account()
        file, data = await serves_files_from_any_node(cluster, owner)
        await shows_presence_stops_and_revokes_across_nodes(cluster, owner)
        await drains(cluster, owner)
        await turns_away_nodes_that_differ(cluster)
        await moves_to_a_new_database_and_bucket(cluster, owner, file, data)
        assert "Traceback" not in cluster.log


@pytest.mark.soak
@pytest.mark.parametrize("env", [{}, {"PLAIT_VALKEY_URL": None}], ids=["valkey", "notify"])
async def test_a_cluster_holds_up_over_200_seeds(env):
    async with Cluster.running(**env) as cluster:
        await keeps_the_promises(cluster, range(200))
