import gzip
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from tests.training.corpora import topic_purity, write_topics
from tests.wiki.helpers import dump, page, saved
from w2v_cli import load
from w2v_cli.base.errors import W2VError
from w2v_cli.base.parallel import Compute
from w2v_cli.base.recipe import Recipe
from w2v_cli.cluster.checking import check_storage, checked_cluster
from w2v_cli.cluster.machines import Cluster
from w2v_cli.cluster.mapping import cluster_map
from w2v_cli.tokens.document_index import read_index
from w2v_cli.training.sharded import ShardedEngine

TRAIN = "train topics.txt -o model.w2v --deterministic --epochs 10 --sample 0 --no-chars".split()  # noqa: SIM905
PROSE = "數學是研究數量與結構的學科，第{}行。\n"
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="Needs /proc/self.")


@pytest.fixture
def on_ray(two_nodes):
    return "--ray", two_nodes.address


@pytest.fixture
def cluster(two_nodes):
    return Cluster(Compute(ray=two_nodes.address))


def assert_same_as_local(w2v, on_ray, *command):
    local = w2v(*command, "-o", "local.txt", "--workers", 1, "--json")
    remote = w2v(*command, "-o", "remote.txt", "--json", *on_ray)
    assert remote.json == local.json
    assert Path("remote.txt").read_bytes() == Path("local.txt").read_bytes()
    assert not list(Path().glob(".*"))
    return remote


@pytest.mark.parametrize("stage", ["convert", "segment"])
def test_blocks_of_one_file_give_the_same_bytes(w2v, on_ray, stage):
    saved("text.txt", "".join(map(PROSE.format, range(40_000))).encode())
    assert_same_as_local(w2v, on_ray, stage, "text.txt")


def test_whole_files_give_the_same_bytes_and_pass_on_their_warnings(w2v, on_ray):
    text = "".join(map(PROSE.format, range(50)))
    saved("a.txt", text.encode("gb18030"))
    saved("b.gz", gzip.compress(text.encode()))
    saved("c.txt", text.replace("\n", "\r\n").encode("utf-8-sig").rstrip())
    outcome = assert_same_as_local(w2v, on_ray, "segment", "a.txt", "b.gz", "c.txt")
    assert "Reading a.txt as gb18030" in outcome.err
    assert list(read_index(Path("remote.txt")).lines) == [50, 50, 50]


@pytest.mark.parametrize("options", [(), ("--limit", 30)])
def test_shards_of_a_dump_give_the_same_bytes(w2v, on_ray, options):
    for name in "ab":
        saved(f"{name}.xml", dump(*(page(f"'''{name}'''" + PROSE.format(n)) for n in range(20))))
    assert_same_as_local(w2v, on_ray, "extract", "a.xml", "b.xml", *options)


def test_a_workers_fault_reads_as_it_does_locally(w2v, on_ray):
    saved("good.txt", PROSE.encode())
    saved("cut.gz", gzip.compress(PROSE.encode())[:-9])
    command = "convert", "good.txt", "cut.gz", "-o", "out.txt"
    outcome = w2v(*command, *on_ray)
    assert (outcome.code, outcome.err) == (1, w2v(*command).err)
    assert "cut.gz is cut short" in outcome.err and not Path("out.txt").exists()


def test_an_item_is_done_again_when_its_worker_dies(cluster):
    def square(number):
        if number == 3 and not Path("died").exists():
            Path("died").touch()
            os._exit(1)
        return number**2

    assert list(cluster_map(square, range(6), cluster)) == [0, 1, 4, 9, 16, 25]
    assert Path("died").exists()


@linux_only
def test_an_input_that_only_this_process_sees_is_refused(w2v, on_ray):
    with Path(write_topics()).open() as stream:
        private = f"/proc/self/fd/{stream.fileno()}"
        outcome = w2v("train", private, "-o", "model.w2v", *on_ray)
    assert outcome.code == 1 and f"{private}. Use storage that every machine" in outcome.err


@linux_only
def test_an_output_folder_that_only_this_process_sees_is_refused(cluster):
    folder = os.open(".", os.O_RDONLY)
    with pytest.raises(W2VError, match="cannot write in"):
        check_storage(cluster, [], Path(f"/proc/self/fd/{folder}"))
    os.close(folder)


def test_another_version_on_a_worker_is_refused(two_nodes, monkeypatch):
    ours = Recipe("", versions={"numpy": "0.1"})
    monkeypatch.setattr("w2v_cli.cluster.checking.plan_recipe", lambda *_: ours)
    with pytest.raises(W2VError, match=r"and this machine has numpy 0\.1"):
        checked_cluster(Compute(ray=two_nodes.address), ("numpy",))


def test_more_shards_than_memory_are_refused(w2v, on_ray):
    outcome = w2v("train", write_topics(), "--shards", 1024, "--dim", 10_000, *on_ray)
    assert outcome.code == 1 and "Lower --shards" in outcome.err


def during_round(monkeypatch, number, event):
    """After the round's work has been sent out, and before its results are in."""
    train, fetch, rounds = ShardedEngine.train, Cluster.fetch, []

    def counting(self, spans):
        rounds.append(len(rounds) + 1 == number)
        return train(self, spans)

    def interrupted(self, handles):
        if rounds and rounds[-1]:
            rounds[-1] = False
            event()
        return fetch(self, handles)

    monkeypatch.setattr(ShardedEngine, "train", counting)
    monkeypatch.setattr(Cluster, "fetch", interrupted)


def kill_a_shard():
    shards = []
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if "_Member" in " ".join(process.cmdline()):
                shards.append(process)
    assert len({shard.ppid() for shard in shards}) == 2, "one on each node"
    max(shards, key=psutil.Process.create_time).kill()


def test_a_killed_worker_and_a_stop_change_no_bit_of_the_model(w2v, on_ray, monkeypatch):
    write_topics(lines=1500)
    assert w2v(*TRAIN, *on_ray).code == 0
    unbroken = Path("model.w2v").read_bytes()
    Path("model.w2v").unlink()

    during_round(monkeypatch, 10, kill_a_shard)
    during_round(monkeypatch, 20, lambda: signal.raise_signal(signal.SIGINT))
    outcome = w2v(*TRAIN, *on_ray)
    assert outcome.code != 0 and "A worker died" in outcome.err and "--resume" in outcome.err
    outcome = w2v(*TRAIN, *on_ray, "--resume")
    assert outcome.code == 0 and "skipgram: epoch 1/" not in outcome.err
    assert Path("model.w2v").read_bytes() == unbroken
    assert topic_purity(load("model.w2v")) > 0.95


def test_training_outlives_a_node(w2v, two_nodes, on_ray, monkeypatch):
    """Last, as it leaves one node."""
    [node] = two_nodes.worker_nodes

    def pull_the_plug():
        raylet = psutil.Process(node.all_processes["raylet"][0].process.pid)
        for process in [raylet, *raylet.children()]:
            with suppress(psutil.NoSuchProcess):
                process.kill()

    during_round(monkeypatch, 10, pull_the_plug)
    write_topics(lines=1500)
    outcome = w2v(*TRAIN, *on_ray, "--model", "cbow", "--dim", 20)
    assert (outcome.code, outcome.out) == (0, "") and "A worker died" in outcome.err
    assert topic_purity(load("model.w2v")) > 0.95
