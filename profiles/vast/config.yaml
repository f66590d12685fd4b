# Every job runs here. The train job rents a GPU and supervises it: see docs/vast.md.
# This is a resource and not a config key, so that --config cannot undo it and it makes nothing stale.
set-resources:
  train:
    backend: vast
