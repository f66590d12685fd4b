# What the supervisor has the host do: bash host.sh FUNCTION ARGUMENTS
# Jobs are detached, so that they outlive a connection. Each holds a lock for as long as it runs.
set -eu
cd ~/voicemill

setup() {
    nvidia-smi -L
    uv venv --no-project --python '>=3.12,<3.14' venv
    uv pip install --python venv/bin/python --no-cache --no-deps --requirements gpu-host.txt
    # A GPU that torch cannot use would be paid for while the CPU trains.
    [ ! -e /dev/nvidiactl ] || venv/bin/python -c 'import torch; print(torch.ones(1, device="cuda") + 1)'
}

train() {
    local cores=$(nproc) # may be all of a machine that we have a small share of
    PYTHONPATH=$PWD/code exec venv/bin/python -m voicemill.training "$PWD/results" "$@" \
        --threads $((cores < 8 ? cores : 8))
}

# start JOB ARGUMENTS. Safe to repeat.
start() {
    exec 9> "$1.lock"
    if flock -n 9 && [ ! -e "$1.log" ]; then
        touch "$1.log"
        setsid bash host.sh job "$@" < /dev/null > "$1.out" 2> "$1.log" &
    fi
}

job() {
    local status=0
    bash host.sh "$@" 9>&- &
    echo $! > "$1.pid"
    wait $! || status=$?
    echo $status > "$1.status"
}

stop() {
    [ -e train.status ] || kill "$(cat train.pid)"
}

# report JOB LOG_OFFSET RUN. The state comes first, so that all that a finished job wrote is listed.
report() {
    if flock -n "$1.lock" true; then cat "$1.status" 2> /dev/null || echo vanished; else echo running; fi
    find "results/$3" -mindepth 2 -type f -printf '%s %P\n' 2> /dev/null || true
    echo
    tail -c "+$(($2 + 1))" "$1.log" | head -c 65536
}

"$@"
