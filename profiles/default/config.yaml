cores: all
scheduler: greedy
rerun-incomplete: true
# All but software-env: with it, --sdm conda, new pins or a moved project would make every output stale.
rerun-triggers: [code, input, mtime, params]
