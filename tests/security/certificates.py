"""Throwaway certificates. As a program: certificates.py DIRECTORY SERVER_NAMES."""
import subprocess
import sys
from pathlib import Path


def openssl(directory: Path, command: str) -> None:
    subprocess.run(["openssl", *command.split()], cwd=directory, check=True, capture_output=True)


def certificate(directory: Path, name: str, options: str) -> None:
    openssl(directory, "req -config /dev/null -x509 -days 30 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc "
                       f"-subj /CN={name} -keyout {name}.key -out {name}.pem {options}")


def leaf(directory: Path, name: str, names: str, purpose: str = "serverAuth", issuer: str = "ca") -> None:
    """Writes NAME.pem and NAME.key."""
    certificate(directory, name, f"-CA {issuer}.pem -CAkey {issuer}.key -addext keyUsage=digitalSignature "
                                 f"-addext extendedKeyUsage={purpose} -addext subjectAltName={names}")


def expire(directory: Path, name: str) -> None:
    """Signs it again, with dates in the past, which only `openssl ca` can do."""
    (directory / "index").write_text("")
    (directory / "ca.conf").write_text("[ca]\ndatabase=index\nrand_serial=yes\ncopy_extensions=copy\n"
                                       "[any]\nCN=optional\n")
    openssl(directory, f"x509 -x509toreq -copy_extensions copy -ext subjectAltName -in {name}.pem -key {name}.key "
                       "-out request")
    openssl(directory, "ca -batch -config ca.conf -name ca -policy any -md sha256 -cert ca.pem -keyfile ca.key "
                       f"-outdir . -startdate 20200101000000Z -enddate 20200102000000Z -in request -out {name}.pem")


def write(directory: Path, server_names: str) -> None:
    """The authority "ca" signs "server" and "client"; "other-ca" signs "stranger", a client."""
    for name in "ca", "other-ca":
        certificate(directory, name, "-addext basicConstraints=critical,CA:true -addext keyUsage=keyCertSign")
    leaf(directory, "server", server_names)
    leaf(directory, "client", "DNS:client.nfs.test", "clientAuth")
    leaf(directory, "stranger", "DNS:client.nfs.test", "clientAuth", "other-ca")


def identity(directory: Path, name: str) -> dict[str, object]:
    """The options that present this client certificate."""
    return {"xprtsec": "mtls", "cert": directory / f"{name}.pem", "key": directory / f"{name}.key"}


if __name__ == "__main__":
    write(Path(sys.argv[1]), sys.argv[2])
