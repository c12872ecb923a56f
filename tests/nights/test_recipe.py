import re
import subprocess
import sys

from tests.helpers import ROOT, result_rows


def test_the_nightly_recipe_as_the_manual_gives_it(tmp_path):
    script = re.search(r"```sh\n(.*?)```", (ROOT / "docs/recipe.md").read_text(), re.DOTALL)[1]
    for real, here in [
        ("source /usr/local/Ascend/cann/set_env.sh", ""),
        ("source /opt/opgold/.venv/bin/activate", f"PATH='{sys.prefix}/bin':$PATH"),
        ("--backend aclnn --devices 0-7 --tier nightly", "--backend sim -j 1 -k pad_v2/base $FAULT"),
    ]:
        assert real in script
        script = script.replace(real, here)
    (tmp_path / "nightly.sh").write_text(script)
    (tmp_path / "known.yaml").touch()

    def night(date, fault=""):
        return subprocess.run(["env", f"FAULT={fault}", "bash", tmp_path / "nightly.sh", date], check=False).returncode

    assert [night("2026-01-01"), night("2026-01-02", "--fault overrun")] == [0, 1]
    assert result_rows(tmp_path / "nights/2026-01-02")["pad_v2/base"]["change"] == "new_failure"
    assert "Trend over 2 runs" in (tmp_path / "trend/report.html").read_text(encoding="utf-8")
    assert (night("2026-01-03", "--no-such-flag"), (tmp_path / "trend").exists()) == (2, False)
