"""An instance: an sshd and the onstart script in a folder, behind a cable that can be pulled."""

import contextlib
import getpass
import os
import select
import shlex
import shutil
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

SSHD = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")
USER = getpass.getuser()
DOWNLOADED = 6e9  # bytes of image and packages


class Machine:
    def __init__(self, number, offer, order, home):
        self.id, self.offer, self.order, self.home = number, offer, order, home
        self.key, self.folder = f"key-of-{number}", home / "voicemill"
        self.status, self.created, self.destroyed, self.destroyed_by = "loading", time.time(), None, None
        self.bytes_in = self.bytes_out = 0
        self.is_reachable = True
        self.refusals = 0  # connections yet to be refused
        self.cuts = []  # the next connections to send so many bytes end there
        self.environment = {"CONTAINER_ID": str(number), "CONTAINER_API_KEY": self.key}
        self._process = self._listener = None
        home.mkdir()
        (home / "authorized_keys").touch()
        self.set_clock(0)

    def row(self):
        ports = self._listener and {"22/tcp": [{"HostIp": "0.0.0.0", "HostPort": str(self._port)}]}
        return {
            "id": self.id,
            "label": self.order["label"],
            "actual_status": self.status,
            "gpu_name": self.offer["gpu_name"],
            "dph_total": self.offer["dph_total"],
            "public_ipaddr": "127.0.0.1\n",
            "ports": ports,
        }

    def bill(self, until=None):
        hours = ((self.destroyed or until or time.time()) - self.created) / 3600
        received = self.bytes_in + (DOWNLOADED if self._process else 0)
        traffic = received * self.offer["inet_down_cost"] + self.bytes_out * self.offer["inet_up_cost"]
        return hours * self.offer["dph_total"] + traffic / 1e9

    def set_clock(self, ahead):
        (self.home / "clock.new").write_text(str(int(ahead)))
        (self.home / "clock.new").replace(self.home / "clock")

    def lease(self):
        return int((self.folder / "lease").read_text())

    def steps(self):
        """Of its snapshots, the newest last."""
        return sorted(int(path.name[:9]) for path in self.folder.glob("results/training/*/snapshots/0*.pth"))

    def boot(self, programs):
        home = self.home
        own = {"HOME": str(home), "TMPDIR": str(home), "PATH": f"{programs}:/usr/bin:/bin"}
        session = own | {"OMP_NUM_THREADS": "1"}
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self._sshd_port = probe.getsockname()[1]
            self._listener = socket.create_server(("127.0.0.1", 0))
        self._port = self._listener.getsockname()[1]
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", home / "host_key"], check=True)
        settings = [
            f"ListenAddress 127.0.0.1:{self._sshd_port}",
            f'HostKey "{home}/host_key"',
            f'AuthorizedKeysFile "{home}/authorized_keys"',
            f"AllowUsers {USER}",
            "AuthenticationMethods publickey",
            "KexAlgorithms curve25519-sha256",  # the cheapest
            "PidFile none",
            "StrictModes no",
            "PermitUserRC no",
            "DisableForwarding yes",
            "SetEnv " + " ".join(f'"{name}={value}"' for name, value in session.items()),
            'ForceCommand cd "$HOME" && exec bash -c "$SSH_ORIGINAL_COMMAND"',
        ]
        (home / "sshd_config").write_text("\n".join(settings) + "\n")
        sshd = f"exec {SSHD} -D -e -f {shlex.quote(str(home / 'sshd_config'))}"
        if os.geteuid() == 0 and not Path("/run/sshd").exists():  # root's sshd wants it, so it gets its own
            sshd = "exec unshare --mount sh -c " + shlex.quote(
                f"mount -n -t tmpfs -o mode=755 none /run && mkdir /run/sshd && {sshd}"
            )
        (home / "sshd.sh").write_text(sshd)
        (home / "onstart.sh").write_text(self.order["onstart"])
        with (home / "boot.log").open("w") as log:
            self._process = subprocess.Popen(
                [sys.executable, "-P", Path(__file__).with_name("init.py"), "sshd.sh", "onstart.sh"],
                cwd=home,
                env=own | self.environment,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        threading.Thread(target=self._accept, daemon=True).start()
        self.status = "running"

    def halt(self, status):
        self.status, self.is_reachable = status, False
        if self._process:
            self._process.stdin.close()
            self._process.wait()
            with contextlib.suppress(OSError):
                self._listener.shutdown(socket.SHUT_RDWR)

    def _accept(self):
        with self._listener, contextlib.suppress(OSError):
            while True:
                threading.Thread(target=self._relay, args=self._listener.accept()[:1], daemon=True).start()

    def _relay(self, client):
        with client, contextlib.suppress(OSError):
            if self.refusals:
                self.refusals -= 1
                return
            with socket.create_connection(("127.0.0.1", self._sshd_port)) as server:
                for end in (client, server):
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                sent = 0
                while self.is_reachable:
                    for source in select.select([client, server], [], [], 0.1)[0]:
                        if not (chunk := source.recv(1 << 16)):
                            return
                        if source is client:
                            self.bytes_in += len(chunk)
                            server.sendall(chunk)
                        elif self.cuts and sent > self.cuts[0]:
                            self.cuts.pop(0)
                            return
                        else:
                            sent, self.bytes_out = sent + len(chunk), self.bytes_out + len(chunk)
                            client.sendall(chunk)
