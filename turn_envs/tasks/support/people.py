"""Names and places for generated customers."""

from turn_envs.core.files import table_beside
from turn_envs.core.streams import held_out

PEOPLE = table_beside(__package__, "people.toml")
# The splits have no surname in common, and so no task.
SURNAMES = {split: [n for n in PEOPLE["last_names"] if held_out(n) == (split == "test")] for split in ("train", "test")}
