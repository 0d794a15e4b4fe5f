"""Throwaway certificates, made by the openssl command."""

from __future__ import annotations

import ssl
from dataclasses import dataclass
from pathlib import Path

from .build import run

_NEW_KEY = ("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes")
_LOOPBACK = "DNS:localhost,IP:127.0.0.1,IP:::1"

# Only `openssl ca` can date a certificate in the past in every version.
_AUTHORITY_CONFIG = """
[ca]
default_ca = tests
[tests]
database = index
new_certs_dir = .
rand_serial = yes
default_md = sha256
copy_extensions = copy
policy = policy
x509_extensions = leaf
default_crl_days = 30
unique_subject = no
string_mask = utf8only
[policy]
organizationName = optional
commonName = optional
[leaf]
authorityKeyIdentifier = keyid
"""


@dataclass(frozen=True)
class Identity:
    certificate: Path
    key: Path

    def issue(
        self,
        name: str,
        hosts: str = "",
        expired: bool = False,
        subject: str = "",
        extension: str = "",
    ) -> Identity:
        """A certificate signed by this authority: a server's if it has hosts, else a client's."""
        folder = self.key.parent
        issued = Identity(folder / f"{name}.pem", folder / f"{name}.key")
        extensions = ["-addext", f"extendedKeyUsage={'serverAuth' if hosts else 'clientAuth'}"]
        if hosts:
            extensions += ["-addext", f"subjectAltName={hosts}"]
        if extension:
            extensions += ["-addext", extension]
        naming = ("-utf8", "-subj", subject or f"/CN={name}", "-keyout", issued.key)
        request = run("openssl", "req", "-new", *_NEW_KEY, *naming, *extensions).stdout
        (folder / "request").write_text(request)
        end = "20210101000000Z" if expired else "20990101000000Z"
        run(
            *("openssl", "ca", "-batch", "-notext", "-config", "ca.conf", "-in", "request"),
            *("-cert", self.certificate, "-keyfile", self.key, "-out", issued.certificate),
            *("-startdate", "20200101000000Z", "-enddate", end),
            cwd=folder,
        )
        return issued

    def delegate(self, name: str) -> Identity:
        """An intermediate authority."""
        issued = self.issue(name, extension="basicConstraints=critical,CA:TRUE")
        folder = self.key.parent / name
        _prepare_folder(folder)
        return Identity(issued.certificate, issued.key.rename(folder / "ca.key"))

    def revoke(self, *revoked: Identity) -> Path:
        """Gives a list of all that this authority has revoked."""
        folder = self.key.parent
        command = (
            "openssl",
            "ca",
            "-config",
            "ca.conf",
            "-cert",
            self.certificate,
            "-keyfile",
            self.key,
        )
        for each in revoked:
            run(*command, "-revoke", each.certificate, cwd=folder)
        run(*command, "-gencrl", "-out", "revoked.pem", cwd=folder)
        return folder / "revoked.pem"


def _prepare_folder(folder: Path) -> None:
    folder.mkdir()
    (folder / "ca.conf").write_text(_AUTHORITY_CONFIG)
    (folder / "index").touch()


def _make_authority(folder: Path) -> Identity:
    _prepare_folder(folder)
    authority = Identity(folder / "ca.pem", folder / "ca.key")
    run(
        *("openssl", "req", "-x509", *_NEW_KEY, "-subj", f"/CN={folder.name} authority"),
        *("-addext", "keyUsage=critical,keyCertSign,cRLSign", "-days", 30),
        *("-keyout", authority.key, "-out", authority.certificate),
    )
    return authority


@dataclass(frozen=True)
class Certificates:
    """Servers are valid for localhost and the loopback addresses, except misnamed_server."""

    ca: Identity
    server: Identity
    misnamed_server: Identity
    expired_server: Identity
    client: Identity
    other_client: Identity
    expired_client: Identity
    foreign_ca: Identity
    foreign_server: Identity
    foreign_client: Identity

    def daemon_config(self, server: Identity | None = None) -> dict[str, object]:
        server = server or self.server
        return {
            "tls_certificate": server.certificate,
            "tls_key": server.key,
            "tls_client_ca": self.ca.certificate,
        }

    def daemon_flags(self) -> list[str]:
        return [f"--{key.replace('_', '-')}={path}" for key, path in self.daemon_config().items()]

    def context(self, client: Identity | None) -> ssl.SSLContext:
        """For a Wire that trusts ca and presents this certificate, or none."""
        context = ssl.create_default_context(cafile=self.ca.certificate)
        if client:
            context.load_cert_chain(client.certificate, client.key)
        return context


def make_certificates(folder: Path) -> Certificates:
    ca, foreign = _make_authority(folder / "own"), _make_authority(folder / "foreign")
    return Certificates(
        ca=ca,
        server=ca.issue("server", _LOOPBACK),
        misnamed_server=ca.issue("misnamed-server", "DNS:elsewhere.invalid"),
        expired_server=ca.issue("expired-server", _LOOPBACK, expired=True),
        client=ca.issue("client"),
        other_client=ca.issue("other-client"),
        expired_client=ca.issue("expired-client", expired=True),
        foreign_ca=foreign,
        foreign_server=foreign.issue("server", _LOOPBACK),
        foreign_client=foreign.issue("client"),
    )
