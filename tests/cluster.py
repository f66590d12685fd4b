"""A real Slurm of one node. It has its own mounts, network and processes, so it leaves the system alone."""

import contextlib
import os
import re
import shutil
import subprocess

import psutil
import pytest
from helpers import wait_for

PATH = f"{os.environ['PATH']}:/usr/sbin:/sbin"
PROGRAMS = ("slurmctld", "slurmd", "sbatch", "munged", "mungekey", "ip", "unshare", "nsenter")
NAMESPACES = ("--mount", "--net", "--uts", "--pid")

# The node claims more than the machine may have. The default partition has no GPU, and its node is down.
CONFIG = """
ClusterName=test
SlurmctldHost=node(127.0.0.1)
SlurmUser=root
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=/run/state
SlurmdSpoolDir=/run/spool
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/slurmd.log
MailProg=/bin/true
MessageTimeout=60
KillWait=120
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
EnforcePartLimits=ALL
PreemptType=preempt/partition_prio
PreemptMode=CANCEL
GresTypes=gpu
NodeName=node NodeAddr=127.0.0.1 CPUs=16 RealMemory=64000 Gres=gpu:1
NodeName=plain NodeAddr=127.0.0.1 Port=7001 CPUs=1 RealMemory=1000 State=DOWN
PartitionName=login Nodes=plain Default=YES
PartitionName=gpu Nodes=node MaxTime=20 PriorityTier=1
"""

# Name lookup fails where there is only a loopback; the pair of devices leads nowhere.
# When this shell ends, the kernel ends all else in its namespace.
START = """
set -eu
mount -t tmpfs -o mode=755 none /run
mount --bind "$1/etc" /etc/slurm
mount --bind "$1/hosts" /etc/hosts
hostname node
ip link set lo up
ip link add near type veth peer name far
ip address add 192.0.2.1/24 dev near
ip link set near up
mkdir /run/munge /run/state /run/spool
mungekey --keyfile=/run/munge/key
munged --force --key-file=/run/munge/key --log-file=/run/munge/log --seed-file=/run/munge/seed
slurmctld
slurmd -N node
echo started
read -r _
"""


class Cluster:
    def __init__(self, process):
        self._root, self._namespaces = psutil.Process(process.pid), f"/proc/{process.pid}/ns"

    def inside(self, folder):
        """Put this before a command to run it on the cluster's login node."""
        names = {"--mount": "mnt", "--net": "net", "--uts": "uts", "--pid": "pid_for_children"}
        entries = [f"{flag}={self._namespaces}/{name}" for flag, name in names.items()]
        unset = [f"--unset={name}" for name in os.environ if name.startswith(("SLURM", "SBATCH", "SQUEUE"))]
        return ["nsenter", *entries, "env", f"--chdir={folder}", *unset]

    def call(self, *command):
        return subprocess.run(
            [*self.inside("/run"), *command], check=True, capture_output=True, text=True
        ).stdout

    def jobs(self):
        """What Slurm knows of each job, oldest first."""
        lines = self.call("scontrol", "--oneliner", "show", "jobs").splitlines()
        jobs = [dict(re.findall(r"(?:^| )(\w+)=(\S*)", line)) for line in lines]
        return sorted((job for job in jobs if job), key=lambda job: int(job["JobId"]))

    def processes(self, argument):
        return [
            own
            for own in self._root.children(recursive=True)
            if argument in own.as_dict(["cmdline"], [])["cmdline"]
        ]

    def update(self, **settings):
        """Change the partition "gpu"."""
        self.call("scontrol", "update", "PartitionName=gpu", *map("=".join, settings.items()))

    def preempt(self):
        """End the node's jobs for good, by a job that outranks them."""
        self.call("scontrol", "create", "PartitionName=urgent", "Nodes=node", "PriorityTier=2")
        self.call("sbatch", "--partition=urgent", "--exclusive", "--output=/dev/null", "--wrap=true")


@contextlib.contextmanager
def start_cluster(folder):
    if missing := [name for name in PROGRAMS if not shutil.which(name, path=PATH)]:
        pytest.skip(f"Slurm's tests need {', '.join(missing)}")
    if subprocess.run(["unshare", "--fork", *NAMESPACES, "true"], capture_output=True).returncode:
        pytest.skip("Slurm's tests need to be root, and to be allowed to make namespaces")
    (folder / "etc").mkdir()
    (folder / "etc" / "slurm.conf").write_text(CONFIG.format(folder=folder))
    (folder / "etc" / "gres.conf").write_text("NodeName=node Name=gpu File=/dev/null\n")
    (folder / "hosts").write_text("127.0.0.1 localhost node plain\n")
    command = ["unshare", *NAMESPACES, "--kill-child", "--mount-proc", "bash", "-c", START, "-", folder]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env={"PATH": PATH}, **pipes) as process:
        assert process.stdout.readline() == "started\n"
        cluster = Cluster(process)
        wait_for(lambda: cluster.call("sinfo", "-h", "--partition=gpu", "--format=%T").strip() == "idle")
        yield cluster
