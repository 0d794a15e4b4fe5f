"""The samples of tenants.md, and those for Slurm in clusters.md."""

import os
import pwd
import re

from support import BUILD, ROOT, program, run
from support.pages import samples
from support.programs import write_scripts
from support.slurm import SLURM

TENANTS = (ROOT / "docs/tenants.md").read_text()
ME = pwd.getpwuid(os.getuid()).pw_name


def on_path(*folders):
    return ":".join(map(str, [*folders, BUILD / "bin", os.environ["PATH"]]))


def with_real_users(sample):
    return re.sub(r"\bann\b", ME, sample).replace("mallory", "nobody")


def test_the_operators_commands(start_daemon):
    daemon = start_daemon()
    (commands,) = samples(TENANTS, "sh")
    env = {"PATH": on_path(), "RANDD_SERVER": daemon.address}
    with daemon.connect() as other:
        printed = run("sh", "-ec", with_real_users(commands), env=env).stdout
        other.expect("fatal")
    assert "TENANT" in printed and '"is_operator"' in printed


def test_the_policy_is_accepted_rule_for_rule(tmp_path):
    (policy,) = samples(TENANTS, "ini")
    (tmp_path / "randd.conf").write_text(with_real_users(policy))
    printed = run(program("randd"), "--check-config", "--config", tmp_path / "randd.conf").stdout
    rules = re.findall(r'^(?:tenant-rate|tenant-weight|deny) = "?([^"\n]*)', printed, re.MULTILINE)
    assert {"2G", f"{ME} unlimited", "10.8.0.0/16 100M", "CN=pricing 4", "10.8.3.7"} <= set(rules)


def test_each_of_slurms_tasks_gets_a_daemon_of_its_own(tmp_path):
    write_scripts(tmp_path, **SLURM, python='randc info >&2 && echo "$RANDD_SERVER"')
    shell = samples((ROOT / "docs/clusters.md").read_text(), "sh")
    env = {"PATH": on_path(tmp_path), "SLURM_NTASKS": 3}
    for word, tasks in ("sbatch ", 1), ("srun ", 3):
        (script,) = (each for each in shell if word in each)
        servers = set(run("bash", "-ec", script, env=env).stdout.split())
        assert len(servers) == tasks and all("/randd-job." in each for each in servers)
