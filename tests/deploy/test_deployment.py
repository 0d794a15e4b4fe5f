"""The demonstration, the container, the Kubernetes manifests and the operator's manual."""

import json
import re
import sys

import pytest

from support import BUILD, ROOT, program, randc, run

pytestmark = pytest.mark.repository

MANIFESTS = ROOT / "deploy/kubernetes/randd.yaml"
MANUAL = ROOT / "docs/operations.md"


def test_quickstarts_demonstration():
    shown = run(ROOT / "deploy/demo", BUILD / "bin").stdout
    assert randc("normal", "--seed", 42, "--count", 5, "--server", "local").stdout in shown
    assert len(re.findall(r"^\d+\.\d\d GB/s$", shown, re.MULTILINE)) == 2


def test_manifests_meet_the_schemas(tmp_path):
    pytest.importorskip("kubernetes_validate")
    validate = (sys.executable, "-m", "kubernetes_validate", "--strict")
    assert run(*validate, MANIFESTS).stdout.count("passed") == 3
    misspelt = tmp_path / "misspelt.yaml"
    misspelt.write_text(MANIFESTS.read_text().replace("livenessProbe", "livelinessProbe"))
    assert run(*validate, misspelt, status=None).returncode != 0


def test_the_pod_fits_its_settings(start_daemon, certificates, tmp_path):
    yaml = pytest.importorskip("yaml")
    config_map, daemon_set, service = yaml.safe_load_all(MANIFESTS.read_text())
    pod = daemon_set["spec"]["template"]
    (container,) = pod["spec"]["containers"]
    ports = {port["name"]: port["containerPort"] for port in container["ports"]}
    assert service["spec"]["selector"].items() <= pod["metadata"]["labels"].items()
    assert container["resources"]["limits"]["nvidia.com/gpu"] == "1"

    (tmp_path / "conf").write_text(config_map["data"]["randd.conf"])
    flags = ("--config", tmp_path / "conf", *certificates.daemon_flags())
    settings = run(program("randd"), "--check-config", *flags).stdout
    assert f"listen = tls:0.0.0.0:{ports[service['spec']['ports'][0]['targetPort']]}\n" in settings

    daemon = start_daemon(*flags, "--require-gpu=no", listen=["tls"], metrics=True)
    for probe in ("startupProbe", "readinessProbe", "livenessProbe"):
        target = container[probe]["httpGet"]
        assert f"metrics = 0.0.0.0:{ports[target['port']]}\n" in settings
        assert daemon.http(target["path"])[0] == 200


def test_the_containers_command_is_valid():
    text = (ROOT / "deploy/Containerfile").read_text()
    (flags,) = re.findall(r"^CMD (.*)", text, re.MULTILINE)
    assert "/run/randd/" in run(program("randd"), "--check-config", *json.loads(flags)).stdout


def test_images_have_full_names():
    """Podman and CRI-O do not guess a registry."""
    text = (ROOT / "deploy/Containerfile").read_text() + MANIFESTS.read_text()
    images = re.findall(r"^(?:FROM| +image:) (\S+)", text, re.MULTILINE)
    assert len(images) >= 3
    assert [image for image in images if not re.match(r"(localhost|\w+(\.\w+)+)/", image)] == []


def test_the_manual_gives_every_key_as_help_does():
    usage = run(program("randd"), "--help").stdout.split("Access:")[1].split("\nEach flag")[0]
    entries = re.findall(r"  --([a-z-]+).*?(?: \((\S+)\))?( \*)?(?=\n(?!   )|\Z)", usage, re.DOTALL)
    keys = MANUAL.read_text().split("\n### Keys\n")[1].split("\n#")[0]
    rows = re.findall(r"^\| `([a-z-]+)` \| (?:`(\S+)`)?[^|]*\| (yes)?", keys, re.MULTILINE)
    assert len(rows) > 20
    assert [(key, default, bool(reloads)) for key, default, reloads in rows] == [
        (key, default, bool(reloads)) for key, default, reloads in entries
    ]


def test_the_manual_names_every_metric(start_daemon):
    served = re.findall(r"# TYPE (\w+)", start_daemon(metrics=True).http("/metrics")[1])
    assert set(re.findall(r"`(randd_\w+)", MANUAL.read_text())) == set(served)


def test_the_manuals_certificates_and_settings_work(start_daemon, tmp_path):
    section = MANUAL.read_text().split("\n### TLS\n")[1]
    recipe, settings, client = re.findall(r"```\w+\n(.*?)```", section, re.DOTALL)[:3]
    run("sh", "-ec", recipe.replace("gpu1.example.org", "localhost"), cwd=tmp_path)
    (tmp_path / "conf").write_text(settings.replace("/etc/randd", str(tmp_path)))
    daemon = start_daemon("--config", tmp_path / "conf", listen=["tls"])
    address = daemon.address.replace("127.0.0.1", "localhost")
    client = client.replace("tls:gpu1.example.org:17380", address)
    assert "example.org" not in client
    drawn = run("sh", "-ec", client.replace("randc ", f"{program('randc')} "), cwd=tmp_path).stdout
    assert drawn == randc("normal", "--seed", 42, "--count", 5, "--server", "local").stdout
