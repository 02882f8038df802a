#!/usr/bin/env bash
# Two rollouts on each of two test tasks. The key is read from OPENAI_API_KEY.
#   bash examples/trainers/with_verifiers.sh MODEL BASE_URL FOLDER
vf-eval turn_envs_verifiers -m "$1" --client.base-url "$2" --client.api-key-var OPENAI_API_KEY -o "$3" --no-push --no-rich \
  -n 2 -r 2 --env.taskset.env Turn/Retail-v0 --env.taskset.options '{"split": "test", "max_turns": 30}'
