"""The API, from the requests and replies in Vast.ai's reference."""

import contextlib
import json
import operator
import re
import threading
import time
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from vast_standin.machine import Machine

KEY = "5ec2e7" * 10
ROUTES = {
    "search": r"POST /api/v0/bundles/",
    "create": r"PUT /api/v0/asks/(\d+)/",
    "show": r"GET /api/v0/instances/(\d+)/",
    "list": r"GET /api/v1/instances/",
    "add_key": r"POST /api/v0/instances/(\d+)/ssh/",
    "destroy": r"DELETE /api/v0/instances/(\d+)/",
}
COMPARE = {"eq": operator.eq, "gte": operator.ge, "lte": operator.le}
NOT_FOUND = 404, {"success": False, "error": "not_found", "msg": "Instance not found"}
HANG_UP = None  # as a reply


def offer(number, **changes):
    return {
        **{"id": number, "machine_id": 100 + number, "gpu_name": "RTX 3090", "geolocation": "Norway, NO"},
        **{"num_gpus": 1, "gpu_ram": 24576, "gpu_arch": "nvidia", "cpu_arch": "amd64", "compute_cap": 860},
        **{"cuda_max_good": 13.0, "dlperf": 45 - number / 100, "disk_space": 200, "duration": 1e6},
        **{"dph_total": 0.2, "inet_up_cost": 0.004, "inet_down_cost": 0.003, "storage_cost": 0.15},
        **{"rentable": True, "rented": False, "external": False, "verified": True, "reliability": 0.995},
        **{"direct_port_count": 20, "inet_down": 800, "inet_up": 800},
    } | changes


class Service:
    def __init__(self, folder, programs=None):
        """Without `programs`, the image's, no instance ever boots."""
        self.folder, self.programs = folder, programs
        self.offers, self.machines, self.calls, self.bodies = [], [], [], []
        self.others = []  # rows of the user's other instances
        # By route: replies that come before the usual ones. A function is given the usual handler.
        self.faults = defaultdict(list)
        self.on_create = lambda machine: None
        self.is_reachable = True  # for the user; hosts always reach it
        self._lock = threading.RLock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.service = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
        for machine in self.machines:
            machine.halt("exited")

    @property
    def alive(self):
        return [machine for machine in self.machines if not machine.destroyed]

    @property
    def bill(self):
        return sum(machine.bill() for machine in self.machines)

    def answer(self, method, url, key, body):
        line = f"{method} {url.path}"
        found = [(name, match) for name, pattern in ROUTES.items() if (match := re.fullmatch(pattern, line))]
        if not found:
            return 404, "Not Found"
        route, number = found[0][0], int(found[0][1][1]) if found[0][1].groups() else None
        machine = next((machine for machine in self.alive if machine.id == number), None)
        if route == "destroy" and machine and key == machine.key:
            return self.end(machine, "watchdog")
        if not self.is_reachable:
            return HANG_UP
        self.calls.append(route)
        self.bodies.append(body)
        if key != KEY:
            return 401, {"success": False, "error": "auth_error", "msg": f"Invalid user key {key}"}

        def usual():
            with self._lock:
                return getattr(self, f"_{route}")(number, machine, dict(parse_qsl(url.query)) | body)

        fault = self.faults[route].pop(0) if self.faults[route] else lambda usual: usual()
        return fault(usual) if callable(fault) else fault

    def end(self, machine, by):
        when = time.time()
        machine.halt("exited")
        machine.destroyed, machine.destroyed_by = when, by
        return 200, {"success": True, "msg": "Instance destroyed successfully"}

    def _search(self, _, __, query):
        assert query["type"] == "on-demand"
        tests = [
            (name, *test) for name in query if isinstance(query[name], dict) for test in query[name].items()
        ]
        fit = [own for own in self.offers if all(COMPARE[how](own[name], to) for name, how, to in tests)]
        return 200, {"offers": fit[: query["limit"]]}

    def _create(self, number, _, order):
        assert len(order["onstart"]) <= 4096 and order["runtype"] == "ssh_direc ssh_proxy"
        chosen = next((own for own in self.offers if own["id"] == number), None)
        if not chosen:
            return 404, {"success": False, "error": "invalid_args", "msg": "error 404/3603: no_such_ask"}
        contract = 9001 + len(self.machines)
        machine = Machine(contract, chosen, order, self.folder / str(contract))
        self.on_create(machine)
        self.machines.append(machine)
        return 200, {"success": True, "new_contract": contract, "instance_api_key": machine.key}

    def _show(self, number, machine, _):
        row = machine.row() if machine else next((own for own in self.others if own["id"] == number), None)
        if machine and machine.status == "loading" and self.programs:
            machine.boot(self.programs)
        return 200, {"instances": row}

    def _list(self, _, __, query):
        rows = sorted(self.others + [machine.row() for machine in self.alive], key=lambda row: row["id"])
        rest = [row for row in rows if row["id"] > int(query.get("after_token", 0))]
        page = rest[: min(25, int(query["limit"]))]
        token = str(page[-1]["id"]) if len(rest) > len(page) else None
        return 200, {"success": True, "instances": page, "next_token": token}

    def _add_key(self, _, machine, body):
        if not machine:
            return NOT_FOUND
        (machine.home / "authorized_keys").write_text(body["ssh_key"] + "\n")
        return 200, {"success": True, "msg": "SSH key attached successfully"}

    def _destroy(self, number, machine, _):
        self.others = [row for row in self.others if row["id"] != number]
        return self.end(machine, "user") if machine else NOT_FOUND


class _Handler(BaseHTTPRequestHandler):
    def _serve(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        key = self.headers.get("Authorization", "").removeprefix("Bearer ")
        if reply := self.server.service.answer(self.command, urlsplit(self.path), key, body):
            text = (reply[1] if isinstance(reply[1], str) else json.dumps(reply[1])).encode()
            with contextlib.suppress(OSError):
                self.send_response(reply[0])
                self.send_header("Content-Length", str(len(text)))
                self.end_headers()
                self.wfile.write(text)

    do_GET = do_POST = do_PUT = do_DELETE = _serve

    def log_message(self, *_):
        pass
