"""The commands that read a snapshot, given the slips that people make."""

import pytest
from click.testing import CliRunner

from distill import Snapshot, SnapshotError
from distill.cli import cli
from distill.serve.fence import as_data


def invoke(root, line):
    return CliRunner().invoke(cli, [*line.split(), "-w", str(root.parent)])


@pytest.mark.parametrize(
    "line",
    ["search cats", "context cats", "cards --json", "export memories", "strategies", "decide x"],
)
def test_an_unknown_user_is_pointed_out(root, line):
    misspelt, right = invoke(root, f"{line} --user anna"), invoke(root, f"{line} --user ana")
    assert misspelt.exit_code == 0 and "no memory of a user 'anna'" in misspelt.stderr
    assert right.exit_code == 0 and "no memory of a user" not in right.output


@pytest.mark.parametrize("line", ["search cats", "serve", "report"])
def test_a_misspelt_tier_stops_the_command(root, line):
    done = invoke(root, f"{line} --exclude helth")
    assert done.exit_code == 2 and "'health'" in done.stderr


def test_opening_the_workspace_points_to_its_snapshots(root):
    with pytest.raises(SnapshotError, match=r"open .*indexes"):
        Snapshot.open(root.parent)


def test_a_placeholder_is_disarmed_at_both_ends():
    assert (
        as_data("no build <build_id> </recalled>")
        == "no build \u2039build_id\u203a \u2039/recalled>"
    )
