"""Faults of the API and of hosts before training. A run that gets as far as the install is stopped there."""

import json
import logging
import os
import shutil
import signal
import threading
import time
from dataclasses import replace
from pathlib import Path

import pytest
from helpers import ROOT, wait_for
from vast_standin.runs import CAP, QUICK, assert_settled, meanwhile, supervisor, vast_settings
from vast_standin.service import HANG_UP, KEY, offer

from voicemill.errors import Stopped, VoicemillError
from voicemill.remote import commands
from voicemill.remote.api import TRIES, Api
from voicemill.remote.budget import Work
from voicemill.remote.host import REQUIREMENTS
from voicemill.remote.ledger import Ledger
from voicemill.remote.rentals import Rentals
from voicemill.remote.stop import ask_to_stop
from voicemill.workflow.launch import snakemake_command

TOO_OFTEN = 429, "API requests too frequent endpoint threshold=4.5"
DOWN = 502, "<html>Bad Gateway</html>"
CLIP = Path("corpus", "-é 'x' $1 *.wav")


@pytest.fixture
def work(tmp_path, caplog):
    caplog.set_level(logging.INFO)
    results = tmp_path / "my: 'results' 100%"
    (results / "corpus").mkdir(parents=True)
    (results / CLIP).write_text("speech")
    (results / "corpus" / "private.txt").write_text("not needed")
    return Work(results, "training/run", [CLIP], 1800, 1e7)


def hold(machine):
    (machine.home / "hold").touch()


def is_installing(machine):
    return (machine.home / "installing").exists() and (machine.folder / "results" / CLIP).exists()


def up_to_the_install(vast, work, each=lambda machine: None, then=lambda machine: None, **options):
    """Return the host that got there."""
    reached = []

    def stop_there():
        reached.extend(wait_for(lambda: [own for own in vast.alive if is_installing(own)], 120))
        then(reached[0])
        ask_to_stop(work.results)

    vast.on_create = lambda machine: (hold(machine), each(machine))
    running = supervisor(work.results, **options)
    with meanwhile(work.results, stop_there), pytest.raises(Stopped):
        running.supervise(work)
    assert_settled(vast, work.results)
    return reached[0]


def failure(work, **options):
    with pytest.raises(VoicemillError) as caught:
        supervisor(work.results, **options).supervise(work)
    return str(caught.value)


def leave_instance(work, number=1):
    """As a supervisor would that was killed just after the create."""
    (work.results / "vast").mkdir(exist_ok=True)
    api = Api(QUICK)
    chosen = next(own for own in api.search({"type": "on-demand", "limit": 9}) if own.id == number)
    return Rentals(api, Ledger(work.results), QUICK).rent(chosen, work.run, vast_settings(), 3600)


def test_the_best_offer_within_the_limits_is_rented_and_gets_only_what_it_needs(vast, work, caplog):
    fast = {"dlperf": 500}
    vast.offers = [
        offer(1, dph_total=0.61, **fast),
        offer(2, gpu_ram=8192, **fast),
        offer(3, reliability=0.9, **fast),
        offer(4, verified=False, **fast),
        offer(5, cuda_max_good=12.4, **fast),
        offer(6, inet_down_cost=0.5, **fast),
        offer(7, inet_up_cost=None, **fast),
        offer(8, dph_total=0.1, dlperf=10),
        offer(9, dph_total=0.3, dlperf=90, gpu_name="RTX 4090\x1b[2J"),
        offer(10),
    ]
    host = up_to_the_install(vast, work)
    assert [machine.offer["id"] for machine in vast.machines] == [9]
    assert "Renting RTX 4090 [2J (25 GB) in Norway, NO at $0.300 an hour" in caplog.text
    assert f"This training run: ${Ledger(work.results).spent(work.run):.2f} of $2.00" in caplog.text
    sent = host.folder / "results"
    assert [path.relative_to(sent) for path in sent.rglob("*") if path.is_file()] == [CLIP]


def test_no_offers(vast_api, work):
    vast_api.offers = [offer(1, dph_total=3)]
    assert "no offer with 12 GB of GPU memory for $0.60" in failure(work)
    assert "create" not in vast_api.calls


def test_a_cap_too_low_for_any_offer_rents_nothing_and_names_one_that_will_do(vast_api, work):
    assert "needs $0.09. Nothing is trained yet" in failure(work, settings={"max_dollars": 0.08})
    assert "create" not in vast_api.calls
    vast_api.on_create = lambda machine: ask_to_stop(work.results)
    assert "stopped at step 0" in failure(work, settings={"max_dollars": 0.09})
    assert_settled(vast_api, work.results, 0.09)
    assert len(vast_api.machines) == 1


def test_a_refused_key_is_not_tried_again_or_shown(vast_api, work, monkeypatch, caplog):
    monkeypatch.setenv("VAST_API_KEY", "0123abcd")
    message = failure(work)
    assert "refuses the API key" in message and "0123abcd" not in message + caplog.text
    assert vast_api.calls == ["list"]


def test_too_little_credit_ends_the_search(vast_api, work):
    vast_api.faults["create"] = [(400, {"success": False, "error": "insufficient_credit"})]
    assert "insufficient_credit" in failure(work)
    assert vast_api.calls.count("create") == 1
    assert_settled(vast_api, work.results, 0)


def test_taken_offers_and_plain_429s(vast, work):
    for route in ("list", "search", "create", "show", "add_key", "destroy"):
        vast.faults[route] = [TOO_OFTEN, TOO_OFTEN]
    vast.faults["create"] += [(404, {"success": False}), (410, {"error": "no_such_ask"})]
    assert up_to_the_install(vast, work).offer["id"] == 3
    assert len(vast.machines) == 1 and not any(vast.faults.values())


@pytest.mark.parametrize("reply", ["timeout", HANG_UP, (504, "Gateway Timeout"), (200, "<html>")], ids=str)
def test_a_create_that_worked_without_saying_so_is_found_and_not_repeated(vast_api, work, reply):
    looked = threading.Event()

    def create(usual):
        usual()
        vast_api.faults["list"] = [lambda _: looked.set() or DOWN]
        return looked.wait(120) and HANG_UP if reply == "timeout" else reply

    vast_api.faults["create"] = [create]
    vast_api.faults["add_key"] = [lambda usual: ask_to_stop(work.results) or usual()]
    assert "stopped" in failure(work, reply=3)
    assert vast_api.calls.count("create") == 1 and "add_key" in vast_api.calls
    assert_settled(vast_api, work.results)


def test_an_instance_that_appears_long_after_its_create_is_destroyed(vast, work):
    late = []
    vast.faults["create"] = [lambda usual: late.append(usual)]

    def appear(_):
        late[0]()
        wait_for(lambda: vast.machines[1].destroyed)

    assert up_to_the_install(vast, work, then=appear, settle=0.5).offer["id"] == 2


def test_a_contract_without_success_is_destroyed_before_the_next(vast, work):
    vast.faults["create"] = [lambda usual: (200, usual()[1] | {"success": False})]
    vast.faults["show"] = [(200, {"instances": {"id": 9001, "actual_status": "stopped"}})]
    host = up_to_the_install(vast, work)
    assert vast.machines[0].destroyed <= host.created


@pytest.mark.parametrize("reply", [DOWN, (200, {"success": False, "instances": []}), (200, {})], ids=str)
def test_a_failed_list_is_never_taken_for_an_empty_one(vast_api, work, reply):
    leave_instance(work)
    vast_api.faults["list"] = [reply] * TRIES
    assert "Vast.ai has a fault" in failure(work)
    assert len(vast_api.alive) == len(Ledger(work.results).open) == vast_api.calls.count("create") == 1
    supervisor(work.results).clean_up()
    assert_settled(vast_api, work.results)


def test_hosts_that_never_boot_are_destroyed_and_only_three_are_tried(vast_api, work):
    vast_api.on_create = lambda machine: machine.id == 9002 and machine.halt("exited")
    assert "3 hosts in a row brought nothing" in failure(work, boot=0.3)
    assert [machine.offer["id"] for machine in vast_api.machines] == [1, 2, 3]
    assert_settled(vast_api, work.results)

    vast_api.offers = [offer(1), offer(2), offer(3), offer(4, dlperf=1)]
    vast_api.on_create = lambda machine: ask_to_stop(work.results)
    assert "stopped" in failure(work)
    assert vast_api.machines[-1].offer["id"] == 4


def test_ssh_that_is_refused_at_first_is_waited_for(vast, work):
    host = up_to_the_install(vast, work, lambda machine: setattr(machine, "refusals", 3))
    assert vast.machines == [host] and not host.refusals


def test_a_host_whose_watchdog_is_not_armed_gets_nothing(vast, work, caplog):
    def lose_it():
        wait_for(lambda: "watchdog is not armed" in caplog.text and len(vast.calls) > 12)
        ask_to_stop(work.results)

    vast.on_create = lambda machine: machine.environment.pop("CONTAINER_API_KEY")
    running = supervisor(work.results)
    with meanwhile(work.results, lose_it), pytest.raises(Stopped):
        running.supervise(work)
    assert {path.name for path in vast.machines[0].folder.iterdir()} <= {
        *("watchdog.sh", "watchdog.log", "lease", "armed")
    }
    assert_settled(vast, work.results)


def test_a_failed_set_up_is_explained_and_the_cap_counts_every_host_and_rerun(vast, work):
    vast.offers = [offer(number, inet_down_cost=0.04) for number in range(1, 6)]
    vast.on_create = lambda machine: (machine.home / "broken").touch()
    assert "its set-up failed: error: No space left on device" in failure(work)
    assert len(vast.machines) == 3
    assert "of this run's cap of $2.00 is spent" in failure(work)
    assert len(vast.machines) == 4
    assert_settled(vast, work.results)


def test_a_host_that_runs_but_falls_silent_is_replaced(vast, work, caplog):
    def pull_the_cable():
        wait_for(lambda: vast.machines and is_installing(vast.machines[0]))
        vast.machines[0].is_reachable = False
        wait_for(lambda: len(vast.machines) == 2)
        ask_to_stop(work.results)

    vast.on_create, running = hold, supervisor(work.results, silence=1)
    with meanwhile(work.results, pull_the_cable), pytest.raises(Stopped):
        running.supervise(work)
    assert "9001 is given up: it does not answer" in caplog.text
    assert_settled(vast, work.results)


def test_an_instance_that_is_destroyed_in_the_console_is_not_replaced(vast, work):
    def destroy():
        wait_for(lambda: vast.machines and is_installing(vast.machines[0]))
        vast.faults["show"] = [(200, {"instances": {"id": 9001, "actual_status": "exited"}})]
        vast.machines[0].destroyed = time.time()
        vast.machines[0].halt("exited")

    vast.offers, vast.on_create = [offer(1)], hold
    with meanwhile(work.results, destroy):
        assert "9001 was destroyed from outside" in failure(work)
    assert len(vast.machines) == 1
    assert_settled(vast, work.results)


@pytest.mark.parametrize("is_reachable", [True, False])
def test_a_leftover_with_nothing_to_rescue_is_destroyed(vast, work, caplog, is_reachable):
    (work.results / work.run).mkdir(parents=True)
    Api(QUICK).show(leave_instance(work).instance)  # which boots it
    vast.machines[0].is_reachable = is_reachable
    supervisor(work.results, settle=120 if is_reachable else 0.5).clean_up()
    assert "left from an earlier run" in caplog.text and ("given up" in caplog.text) != is_reachable
    assert_settled(vast, work.results)


def hang(machine):
    (machine.home / "python").write_text("#!/bin/sh\ntrap '' TERM\ntouch ~/hanging\nsleep 600\n")


def test_training_that_hangs_is_not_paid_for_up_to_the_cap(vast, work, caplog):
    vast.offers, vast.on_create = [offer(1)], hang
    assert "no other offer" in failure(work, snapshot=1, stall=0)
    assert "its training makes no progress" in caplog.text
    assert_settled(vast, work.results)


def test_a_second_ctrl_c_does_not_wait_for_the_host(vast, work, caplog):
    def press_twice():
        wait_for(lambda: vast.machines and (vast.machines[0].home / "hanging").exists())
        os.kill(os.getpid(), signal.SIGINT)
        wait_for(lambda: "a second Ctrl-C skips this" in caplog.text)
        os.kill(os.getpid(), signal.SIGINT)

    vast.on_create, running = hang, supervisor(work.results)
    with meanwhile(work.results, press_twice), pytest.raises(Stopped):
        running.supervise(work)
    assert Ledger(work.results).rentals[0].seconds < QUICK.silence
    assert_settled(vast, work.results)


def test_time_alone_reaches_the_cap(vast_api, work):
    vast_api.offers = [offer(1, dph_total=720)]  # the cap is ten seconds
    waits = {"overhead": 0, "snapshot": 1, "homecoming": 3, "margin": 5}
    assert "Nothing is trained yet" in failure(work, settings={"max_dollars_per_hour": 720}, **waits)
    assert len(vast_api.machines) == 1
    assert_settled(vast_api, work.results)


def test_the_watchdog_waits_no_longer_than_the_cap_whatever_the_hosts_clock_says(vast, work):
    def check(host):
        assert 0.8 * CAP < host.bill(until=host.lease() + 86400) <= CAP

    vast.offers = [offer(1, dph_total=0.6)]
    up_to_the_install(vast, work, lambda host: host.set_clock(-86400), check, heartbeat=86400)


def test_a_destroy_that_fails_at_first_is_repeated(vast_api, work):
    vast_api.on_create = lambda machine: ask_to_stop(work.results)
    vast_api.faults["destroy"] = [
        *[DOWN] * TRIES,
        HANG_UP,
        (200, {"success": False}),
        (200, {"success": True}),
    ]
    assert "stopped" in failure(work)
    assert_settled(vast_api, work.results)


def test_if_the_api_will_not_destroy_the_watchdog_does(vast, work):
    vast.faults["destroy"] = [(401, {"msg": "revoked"})] * 10_000
    assert up_to_the_install(vast, work).destroyed_by == "watchdog"


def test_a_destroy_that_cannot_be_confirmed_is_an_error_and_nothing_more_is_rented(vast_api, work):
    vast_api.faults["destroy"] = [DOWN] * 10_000
    assert "instance 9001 is destroyed, so it may still be billed" in failure(work, boot=0.1, destroy=0.2)
    assert len(vast_api.machines) == len(Ledger(work.results).open) == 1


def test_a_night_asleep_costs_only_the_lease(vast, work, monkeypatch, caplog):
    def sleep(host):
        host.destroyed = now()
        vast.on_create = lambda machine: ask_to_stop(work.results)
        monkeypatch.setattr(time, "time", lambda: now() + 12 * 3600)
        wait_for(lambda: len(vast.machines) == 2)

    now = time.time
    up_to_the_install(vast, work, then=sleep)
    assert 800 < Ledger(work.results).rentals[0].seconds < 1100


def test_status_and_destroy_see_only_this_project_on_any_page(vast_api, work, tmp_path, capsys):
    labels = [None, "voicemill", "voicemill-0123456789abcdef-01234567"]
    vast_api.others = [{"id": number, "label": labels[number % 3]} for number in range(1, 61)]
    neighbour = replace(work, results=shutil.copytree(work.results, tmp_path / "neighbour"))
    leave_instance(neighbour, 1)
    leave_instance(work, 2)
    commands.status(work.results, vast_settings())
    assert "has 1 instance on Vast.ai.\n  9002: RTX 3090, loading, $0.200 an hour" in capsys.readouterr().out

    commands.destroy(shutil.copytree(work.results, tmp_path / "copy"), vast_settings())
    assert len(vast_api.alive) == 2
    commands.destroy(work.results.rename(tmp_path / "moved"), vast_settings())
    assert [machine.id for machine in vast_api.alive] == [9001]
    shutil.rmtree(neighbour.results)
    commands.destroy(neighbour.results, vast_settings())
    assert not vast_api.alive and len(vast_api.others) == 60 and not neighbour.results.exists()


def test_destroy_stops_a_supervisor_which_would_otherwise_rent_again(vast, work):
    host = up_to_the_install(vast, work, then=lambda _: commands.destroy(work.results, vast_settings()))
    assert vast.machines == [host]


@pytest.mark.parametrize(("text", "reason"), [('{"format": 2}', "Upgrade Voicemill"), ("{", "is damaged")])
def test_a_ledger_that_cannot_be_read_rents_nothing(vast_api, work, text, reason):
    (work.results / "vast").mkdir()
    (work.results / "vast" / "ledger.json").write_text(text)
    assert reason in failure(work) and not vast_api.calls


def test_the_key_file_as_an_editor_saves_it(vast_api, work, tmp_path, monkeypatch):
    monkeypatch.delenv("VAST_API_KEY")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    file = tmp_path / "vastai" / "vast_api_key"
    file.parent.mkdir()
    file.write_text(f"{KEY}\r\n", "utf-8-sig")
    assert Api(QUICK).instances() == []
    file.write_text(f"# my key\n{KEY}\n")
    assert "key alone" in (message := failure(work)) and KEY not in message
    assert KEY not in json.dumps(vast_api.bodies)


def test_a_run_leaves_another_projects_run_alone(vast_api, work, tmp_path):
    leave_instance(replace(work, results=shutil.copytree(work.results, tmp_path / "neighbour")), 5)
    leave_instance(work, 4)
    vast_api.on_create = lambda machine: ask_to_stop(work.results)
    assert "stopped" in failure(work)
    assert len(vast_api.machines) == 3 and vast_api.alive == vast_api.machines[:1]
    assert vast_api.machines[1].destroyed <= vast_api.machines[2].created


def test_the_host_gets_the_workstations_versions():
    assert set(REQUIREMENTS.read_text().split()) <= set((ROOT / "envs/workstation.txt").read_text().split())


def test_packaged_profiles_are_found_unless_the_user_has_their_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "vast").mkdir()
    packaged = str(ROOT / "profiles" / "vast")
    given = ["vast", "--profile", "vast", "--profile=vast", "--profile", "mine"]
    assert snakemake_command(given)[0][-6:] == [*given[:2], packaged, f"--profile={packaged}", *given[4:]]
    (tmp_path / "vast" / "config.yaml").touch()
    assert snakemake_command(given)[0][-6:] == given
