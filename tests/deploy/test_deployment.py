"""The demonstration, the container, the Kubernetes manifests and the operator's manual."""

import json
import re
import signal
import sys

import pytest

from support import BUILD, ROOT, pb, program, randc, run
from support.pages import samples

pytestmark = pytest.mark.repository

MANIFESTS = ROOT / "deploy/kubernetes/randd.yaml"
MANUAL = ROOT / "docs/operations.md"
(CLIENT_POD,) = samples((ROOT / "docs/clusters.md").read_text(), "yaml")


def test_quickstarts_demonstration():
    shown = run(ROOT / "deploy/demo", BUILD / "bin").stdout
    assert randc("normal", "--seed", 42, "--count", 5, "--server", "local").stdout in shown
    assert len(re.findall(r"^\d+\.\d\d GB/s$", shown, re.MULTILINE)) == 2


def test_manifests_meet_the_schemas(tmp_path):
    pytest.importorskip("kubernetes_validate")
    validate = (sys.executable, "-m", "kubernetes_validate", "--strict")
    assert run(*validate, MANIFESTS).stdout.count("passed") == 3
    (tmp_path / "client.yaml").write_text(CLIENT_POD)
    assert "passed" in run(*validate, tmp_path / "client.yaml").stdout
    misspelt = tmp_path / "misspelt.yaml"
    misspelt.write_text(MANIFESTS.read_text().replace("livenessProbe", "livelinessProbe"))
    assert run(*validate, misspelt, status=None).returncode != 0


class Pod:
    """The daemon's pod, with its settings as the daemon reads them."""

    def __init__(self, folder, certificates):
        yaml = pytest.importorskip("yaml")
        config_map, daemon_set, self.service = yaml.safe_load_all(MANIFESTS.read_text())
        self.client = yaml.safe_load(CLIENT_POD)["spec"]
        self.labels = daemon_set["spec"]["template"]["metadata"]["labels"]
        self.spec = daemon_set["spec"]["template"]["spec"]
        (self.container,) = self.spec["containers"]
        (folder / "conf").write_text(config_map["data"]["randd.conf"])
        self.flags = ("--config", folder / "conf", *certificates.daemon_flags())
        self.printed = run(program("randd"), "--check-config", *self.flags).stdout
        self.settings = dict(re.findall(r"(\S+) = (.*)", self.printed))


@pytest.fixture
def pod(tmp_path, certificates):
    return Pod(tmp_path, certificates)


def host_path(spec, container, folder):
    (mount,) = (mount for mount in container["volumeMounts"] if mount["mountPath"] == folder)
    (volume,) = (volume for volume in spec["volumes"] if volume["name"] == mount["name"])
    return volume["hostPath"]


def test_the_pod_shares_the_gpu(pod):
    assert "nvidia.com" not in json.dumps(pod.container["resources"])
    assert pod.spec["runtimeClassName"] == "nvidia"
    assert {"name": "NVIDIA_VISIBLE_DEVICES", "value": "all"} in pod.container["env"]
    # Any of these would claim a GPU that is in exclusive-process mode.
    assert (pod.settings["require-gpu"], pod.settings["backend"]) == ("false", "auto")
    assert "device" not in pod.settings


def test_the_pod_offers_its_socket_where_clients_look(pod):
    assert "unix:/run/randd/randd.sock" in pod.printed
    assert pod.settings["socket-mode"] == "0666"
    (init,) = pod.spec["initContainers"]
    users = (pod.spec, pod.container), (pod.spec, init), (pod.client, pod.client["containers"][0])
    for spec, container in users:
        folder = host_path(spec, container, "/run/randd")
        assert folder == {"path": "/run/randd", "type": "DirectoryOrCreate"}
    assert pod.client["nodeSelector"] == pod.spec["nodeSelector"]


def test_the_pods_limits_cover_its_settings(pod):
    def size(text):
        number, unit = re.fullmatch(r"(\d+)([MG])i?", text).groups()
        return int(number) << {"M": 20, "G": 30}[unit]

    bounded = size(pod.settings["max-host-memory"])
    bounded += size(pod.settings["max-socket-memory"])
    assert size(pod.container["resources"]["limits"]["memory"]) >= bounded + size("1G")

    sleep, pause = pod.container["lifecycle"]["preStop"]["exec"]["command"]
    drain = int(pod.settings["drain-timeout"].removesuffix("s"))
    assert sleep == "sleep" and int(pause) > 0
    assert int(pause) + drain + 1 < pod.spec["terminationGracePeriodSeconds"]


def test_the_pods_settings_serve_and_drain(pod, start_daemon):
    ports = {port["name"]: port["containerPort"] for port in pod.container["ports"]}
    assert pod.service["spec"]["selector"].items() <= pod.labels.items()
    assert f"tls:0.0.0.0:{ports[pod.service['spec']['ports'][0]['targetPort']]}\n" in pod.printed

    daemon = start_daemon(*pod.flags, listen=["unix", "tls"], metrics=True)
    for probe in ("startupProbe", "readinessProbe", "livenessProbe"):
        target = pod.container[probe]["httpGet"]
        assert pod.settings["metrics"] == f"0.0.0.0:{ports[target['port']]}"
        assert daemon.http(target["path"])[0] == 200

    with daemon.connect() as wire:
        request = wire.request("bits", dtype="u32", count=1 << 20, window=1)
        wire.expect("start")
        first = wire.expect("block").bytes
        daemon.process.send_signal(signal.SIGTERM)
        wire.expect("stopping")
        wire.send(credit={"id": request, "bytes": 4 << 20})
        (rest,) = wire.collect(request)
        assert (rest.end.outcome, first + len(rest.data)) == (pb.End.OUTCOME_DONE, 4 << 20)
    assert daemon.wait() == 0


def test_the_pods_user_serves_from_the_kubelets_folder(pod, user, start_daemon):
    """Each container's user and capabilities, on a folder that is at first root's."""
    folder = user.home / "run"
    folder.mkdir(0o755)
    (init,) = pod.spec["initContainers"]
    granted = init["securityContext"]
    assert granted["runAsUser"] == 0
    capabilities = "".join(f",+{name.lower()}" for name in granted["capabilities"]["add"])
    prepare = [word.replace("/run/randd", str(folder)) for word in init["command"]]

    def become(spec):
        uid = spec["securityContext"]["runAsUser"]
        return ("setpriv", f"--reuid={uid}", f"--regid={uid}", "--clear-groups")

    address = f"unix:{folder}/randd.sock"
    draw = ("normal", "--seed", 42, "--count", 5, "--server")
    # The second start finds the first one's folder, and the socket that its crash left.
    for _ in range(2):
        run("setpriv", f"--bounding-set=-all{capabilities}", *prepare)
        daemon = start_daemon(wrapper=become(pod.spec), listen=[address])
        served = run(*become(pod.client), user.prefix / "bin/randc", *draw, address).stdout
        assert served == randc(*draw, "local").stdout
        daemon.kill()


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
