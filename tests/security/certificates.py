"""Throwaway certificates. As a program: certificates.py FOLDER SERVER_NAMES."""
import subprocess
import sys
from pathlib import Path


def openssl(folder: Path, command: str) -> None:
    subprocess.run(["openssl", *command.split()], cwd=folder, check=True, capture_output=True)


def certificate(folder: Path, name: str, options: str) -> None:
    openssl(folder, "req -config /dev/null -x509 -days 30 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc "
                    f"-subj /CN={name} -keyout {name}.key -out {name}.pem {options}")


def leaf(folder: Path, name: str, names: str, purpose: str = "serverAuth", issuer: str = "ca") -> None:
    """Writes NAME.pem and NAME.key."""
    certificate(folder, name, f"-CA {issuer}.pem -CAkey {issuer}.key -addext keyUsage=digitalSignature "
                              f"-addext extendedKeyUsage={purpose} -addext subjectAltName={names}")


def expire(folder: Path, name: str) -> None:
    """Signs it again, with dates in the past, which only `openssl ca` can do."""
    (folder / "index").write_text("")
    (folder / "ca.conf").write_text("[ca]\ndatabase=index\nrand_serial=yes\ncopy_extensions=copy\n"
                                    "[any]\nCN=optional\n")
    openssl(folder, f"x509 -x509toreq -copy_extensions copy -ext subjectAltName -in {name}.pem -key {name}.key "
                    "-out request")
    openssl(folder, "ca -batch -config ca.conf -name ca -policy any -md sha256 -cert ca.pem -keyfile ca.key -outdir . "
                    f"-startdate 20200101000000Z -enddate 20200102000000Z -in request -out {name}.pem")


def write(folder: Path, server_names: str) -> None:
    """The authority "ca" signs "server" and "client"; "other-ca" signs "stranger", a client."""
    for name in "ca", "other-ca":
        certificate(folder, name, "-addext basicConstraints=critical,CA:true -addext keyUsage=keyCertSign")
    leaf(folder, "server", server_names)
    leaf(folder, "client", "DNS:client.nfs.test", "clientAuth")
    leaf(folder, "stranger", "DNS:client.nfs.test", "clientAuth", "other-ca")


def identity(folder: Path, name: str) -> dict[str, object]:
    """The options that present this client certificate."""
    return {"xprtsec": "mtls", "cert": folder / f"{name}.pem", "key": folder / f"{name}.key"}


if __name__ == "__main__":
    write(Path(sys.argv[1]), sys.argv[2])
