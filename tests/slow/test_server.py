"""The local server: starting it, its safety, and what happens when it fails."""

import ipaddress
import os
import shutil
import socket
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import pairwise

import neo4j
import numpy as np
import pandas as pd
import pytest

import overlace as ol
from overlace import pipeline
from tests.faults import before_commit
from tests.servers import count, cypher, graph_of, local_server
from tests.support import network, random_network

ODD = [
    'a "quoted", name',
    "back\\slash\\",
    "two\nlines\r\n",
    " padded ",
    "",
    "雪 😀",
    "=1+1",
    "\t;\x1f",
]


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    """A server on the least memory, in a home with an awkward name."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OVERLACE_MEMORY_MB", "512")
        server = local_server(tmp_path_factory.mktemp("home") / "Zoë's data")
        yield server
        server.stop()


@pytest.fixture
def own(local):
    with ol.connect(local) as db:
        yield db
        for name in db.list()["name"]:
            db.drop(name)


def test_the_importer_and_the_writer_give_the_same_graph(local, own, monkeypatch):
    net = network([*pairwise(ODD), (ODD[0], ODD[2])], weights=np.arange(8) / 3)
    attributes = net.attributes.assign(
        text=[*ODD[1:], None],
        whole=pd.array([2**62 + 1, None, *range(6)], "Int64"),
        flag=[True, False] * 4,
        seen=pd.to_datetime(["2020-01-01 10:00:00.25", None] * 4),
        vector=[[0.1, 1e-30]] * 8,
        nested=[{"a": 1}] * 8,
    )
    net = replace(net, attributes=attributes)
    analyses = {kind: {} for kind in ("affiliations", "clusters", "graphlets", "profile")}
    monkeypatch.setattr(pipeline, "WORTH_IMPORTING", 0)
    commits = []
    before_commit(monkeypatch, commits.append)
    pipeline.Job(own.endpoint, "Zoë's", analyses).load(net)
    assert commits == [0]  # the indexes
    imported = graph_of(own)
    assert not local.import_offline(lambda _: pytest.fail("it would replace a store"))
    own.drop("Zoë's")
    pipeline.Job(own.endpoint, "Zoë's", analyses).load(net)
    assert graph_of(own) == imported


def test_it_is_safe_by_default(local, own, tmp_path, cli, monkeypatch):
    own.analyze(network(["ab"]), "n")
    address, process = local.address(), local.process()
    ends = [end for c in process.net_connections() for end in (c.laddr, c.raddr) if end]
    assert ends
    assert all(ipaddress.ip_address(end.ip.removeprefix("::ffff:")).is_loopback for end in ends)
    for password in (None, "neo4j"):
        with pytest.raises(ol.ServerError, match="refused the user name or password"):
            ol.connect(address.uri, password=password)
    secret = tmp_path / "secret.csv"
    secret.write_text("private")
    for url in (secret.as_uri(), "file:///../password"):
        with pytest.raises(ol.OverlaceError):
            own.query("LOAD CSV FROM $url AS row RETURN row", url=url)
    settings = dict(cypher(own, "SHOW SETTINGS YIELD name, value"))
    assert settings["dbms.usage_report.enabled"] == settings["client.allow_telemetry"] == "false"
    if os.name == "posix":
        assert stat.S_IMODE(local.password_file.stat().st_mode) == 0o600
        assert stat.S_IMODE(local.folder.stat().st_mode) == 0o700
    monkeypatch.setenv("OVERLACE_HOME", str(local.home))
    logs = [path.read_text() for path in local.folder.rglob("*.log") if "data" not in path.parts]
    said = [cli("server", "status").output, address, process.cmdline(), process.environ()]
    assert address.password not in repr([*logs, *said, graph_of(own)])


def test_a_server_killed_in_mid_write_and_started_twice_on_busy_ports(local, own, in_steps):
    old, new = random_network(1, 20, 0.3), random_network(2, 20, 0.3)
    own.analyze(old, "n")
    before, address, expected = graph_of(own), local.address(), own.result("n").to_frame()

    process = local.process()

    def kill(number):
        if number >= 3 and process.is_running():
            process.kill()

    impatient = {"auth": ("neo4j", address.password), "max_transaction_retry_time": 0.1}
    with (
        neo4j.GraphDatabase.driver(address.uri, **impatient) as driver,
        pytest.MonkeyPatch.context() as patch,
    ):
        before_commit(patch, kill)
        with pytest.raises(ol.ServerError, match="The connection to Neo4j failed"):
            ol.connect(driver).analyze(new, "n", replace=True)
    process.wait()
    with socket.create_server(("127.0.0.1", address.http_port)), ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: local_server(local.home).start(), range(2))
    assert first == second
    assert first.http_port != address.http_port
    with ol.connect(local) as again:
        assert again.result("n").to_frame().equals(expected)
        again.analyze("n")
        assert graph_of(again) == before


def test_a_write_outlives_a_restart_of_the_server(local, own, in_steps, monkeypatch):
    net = random_network(2, 20, 0.3)
    own.analyze(net, "n")
    expected = graph_of(own)
    own.drop("n")

    def restart(number):
        if number == 3 and not restarted:
            restarted.append(True)
            process = local.process()
            process.kill()
            process.wait()
            local.start()

    restarted = []
    before_commit(monkeypatch, restart)
    patient = {"auth": ("neo4j", local.address().password), "max_transaction_retry_time": 120}
    with neo4j.GraphDatabase.driver(local.address().uri, **patient) as driver:
        ol.connect(driver).analyze(net, "n")
    assert restarted
    assert graph_of(own) == expected


# Last on this server, since one that is killed afterwards would replay all of it.
def test_a_star_on_a_small_heap(own):
    leaves = np.arange(1, 80_001)
    own.save(ol.Network.from_positions(np.arange(80_001), leaves * 0, leaves), "star")
    own.analyze("star", kind="affiliations")
    assert count(own, "({id: 0})-[:IN_AFFILIATION]->()") == 79_999
    own.drop("star")
    assert count(own, "()") == 0


@pytest.fixture
def small_disk(tmp_path):
    mount = ["mount", "-t", "tmpfs", "-o", "size=128m", "tmpfs", tmp_path]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("needs the right to mount a small disk")
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


def test_a_full_disk(small_disk, request, monkeypatch):
    monkeypatch.setattr("overlace.server.local.STOP_SECONDS", 3)
    server = local_server(small_disk)
    request.addfinalizer(server.stop)
    with ol.connect(server) as db:
        db.analyze(network(["ab", "bc"]), "n")
        before = graph_of(db)
        filler = small_disk / "filler"
        filler.write_bytes(bytes(shutil.disk_usage(small_disk).free - 3_000_000))
        with pytest.raises(ol.ServerError, match="disk"):
            db.save(random_network(1, 1000, 0.3), "n", replace=True)
    server.stop()
    filler.unlink()
    with ol.connect(server) as db:
        assert list(db.network("n").ids) == ["a", "b", "c"]
        db.analyze("n")
        assert graph_of(db) == before
