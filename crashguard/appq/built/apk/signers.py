"""Who signed an APK. Whether the signature fits its contents is left to `apksigner verify`."""

import warnings
from hashlib import sha256
from typing import NamedTuple

from crashguard.appq.built.apk.archive import open_apk


class Signers(NamedTuple):
    certificates: frozenset[bytes]  # those that the latest Android goes by
    lineage: bytes = b""  # the proof of a key's rotation, which holds the earlier certificates

    @property
    def digests(self) -> list[str]:
        return sorted(sha256(certificate).hexdigest() for certificate in self.certificates)

    def may_replace(self, old: Signers) -> bool:
        return self.certificates == old.certificates or all(each in self.lineage for each in old.certificates)


def signers_of(path: str) -> Signers:
    from androguard.core.apk import APK, BrokenAPKError

    with open_apk(path), warnings.catch_warnings(action="ignore"):  # of the old algorithms that androguard imports
        try:
            apk = APK(path, skip_analysis=True)
            if newest := (apk.is_signed_v31() and apk.get_certificates_der_v31()) or apk.get_certificates_der_v3():
                signers = apk._v31_signing_data or apk._v3_signing_data  # it has no other way to the lineage
                return Signers(frozenset(newest[:1]), signers[0].signed_data.additional_attributes)
            if apk.get_certificates_der_v2():
                return Signers(frozenset(signer.signed_data.certificates[0] for signer in apk._v2_signing_data))
        except BrokenAPKError as error:
            raise ValueError(f"in its signature, {error}") from None
        return Signers(frozenset(filter(None, map(apk.get_certificate_der, apk.get_signature_names()))))
