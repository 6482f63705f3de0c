"""A build beside its baseline. The signatures are apksigner's."""

import json
import shutil
import subprocess
from datetime import datetime

import pytest
from apks import LAUNCHER, PACKAGE, build
from conftest import require
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat


def update(appq, new, old, *more):
    result = appq("inspect", new, "--baseline", old, "--format=json", *more)
    assert result.status in (0, 1), result.err
    return json.loads(result.out)["update"]


def kinds(found):
    return [fault["kind"] for fault in found["faults"]]


def test_another_signer_is_told_from_another_scheme_and_a_rotated_key(appq, tmp_path):
    apksigner, name = require("apksigner", shutil.which("apksigner")), x509.Name.from_rfc4514_string("CN=Notes")
    for number, signer in enumerate("ab", 1):
        key = ec.derive_private_key(number, ec.SECP256R1())
        draft = x509.CertificateBuilder(name, name, key.public_key(), 1, datetime(2020, 1, 1), datetime(2090, 1, 1))
        (tmp_path / f"{signer}.pem").write_bytes(draft.sign(key, hashes.SHA256()).public_bytes(Encoding.PEM))
        (tmp_path / f"{signer}.key").write_bytes(key.private_bytes(Encoding.DER, PrivateFormat.PKCS8, NoEncryption()))
    a, b = (f"--key {signer}.key --cert {signer}.pem" for signer in "ab")
    build(tmp_path / "unsigned.apk", {})
    for command in (
        f"sign {a} --v2-signing-enabled false --v3-signing-enabled false --out a.apk unsigned.apk",
        f"sign {b} --v3-signing-enabled false --out b.apk unsigned.apk",
        f"rotate --out lineage --old-signer {a} --new-signer {b}",
        f"sign {a} --next-signer {b} --lineage lineage --out rotated.apk unsigned.apk",
    ):
        subprocess.run([apksigner, *command.split()], cwd=tmp_path, check=True)
    refused = {"a a": False, "b a": True, "a b": True, "rotated a": False, "rotated b": False, "a rotated": True}
    for pair, is_refused in refused.items():
        found = update(appq, *(f"{name}.apk" for name in pair.split()))
        assert (kinds(found), found["signers_compared"]) == (["another-signer"] * is_refused, True), pair
    found = update(appq, "unsigned.apk", "a.apk")
    assert (kinds(found), found["signers_compared"]) == ([], False)


@pytest.mark.parametrize(
    ("new", "old", "faults"),
    [
        ('versionCode="9"', 'versionCode="10"', ["lower-version-code"]),
        ('versionCode="9"', 'versionCode="0x10"', ["lower-version-code"]),
        ('versionCode="10"', 'versionCode="10"', []),
        ('versionCode="1" android:versionCodeMajor="1"', 'versionCode="10"', []),
    ],
)
def test_a_lowered_version_code(appq, tmp_path, new, old, faults):
    apks = (build(tmp_path / f"{n}.apk", {}, root=f"android:{code}") for n, code in enumerate((new, old)))
    assert kinds(update(appq, *apks)) == faults


@pytest.mark.parametrize("command", [["inspect"], ["grade", "--no-device"]])
def test_only_a_release_fails_for_what_is_usual_in_a_debug_build(appq, tmp_path, command):
    build(tmp_path / "release.apk", {})
    build(tmp_path / "debug.apk", {}, app='android:debuggable="true"')
    build(tmp_path / "other.apk", {}, package="org.other")
    statuses = {
        "debug.apk --baseline release.apk --fail-on new-crash": 0,
        "debug.apk --baseline release.apk --release": 1,
        "debug.apk --baseline debug.apk --release": 0,
        "release.apk --baseline debug.apk --release": 0,
        "debug.apk --release": 2,
        "debug.apk --baseline other.apk": 2,
    }
    assert {options: appq(*command, *options.split()).status for options in statuses} == statuses
    assert "debuggable" in appq(*command, "debug.apk", "--baseline", "release.apk").out.splitlines()[0]


def test_newly_exported_components(appq, tmp_path):
    is_open, guard = 'android:exported="true"', 'android:permission="x.OWN"'
    receiver = (
        '<receiver android:name=".Boot" %s><intent-filter><action android:name="x.A"/></intent-filter></receiver>'
    )
    old = f'<service android:name=".Sync" {is_open} {guard}/>' + receiver % 'android:exported="false"'
    new = f"""<service android:name=".Sync" {is_open}/>{receiver % ""}<activity android:name=".Private"/>
<provider android:name=".Files" {is_open} {guard}/><activity android:name=".Off" {is_open} android:enabled="false"/>"""
    apks = [build(tmp_path / f"{n}.apk", {}, inside=LAUNCHER + inside) for n, inside in enumerate((new, old))]
    assert [tuple(each.values()) for each in update(appq, *apks)["exported"]] == [
        ("provider", f"{PACKAGE}.Files", "x.OWN"),
        ("receiver", f"{PACKAGE}.Boot", None),
        ("service", f"{PACKAGE}.Sync", None),
    ]
    assert update(appq, *reversed(apks))["exported"] == []


def test_the_sizes_of_the_parts_add_up(appq, tmp_path):
    new, old = build(tmp_path / "a.apk", files={"assets/a": "a", "lib/x86/liba.so": "b"}), build(tmp_path / "b.apk")
    sizes = update(appq, new, old)["sizes"]
    assert {part for part, size in sizes.items() if size["now"] > size["baseline"]} == {
        "assets",
        "native libraries",
        "other",
    }
    assert sum(size["now"] for size in sizes.values()) == new.stat().st_size
    assert min(sizes["code"]["now"], sizes["resources"]["now"]) > 0
