"""fsspec's own tests of an implementation, for pytest. NFSC_SUITE_URL is an empty directory."""
import os
import uuid

import fsspec
import pytest
from fsspec.tests import abstract


class Fixtures(abstract.AbstractFixtures):  # type: ignore[misc]
    @pytest.fixture
    def fs(self):
        return fsspec.core.url_to_fs(os.environ["NFSC_SUITE_URL"])[0]

    @pytest.fixture
    def fs_path(self, fs):
        path = f"{fs._strip_protocol(os.environ['NFSC_SUITE_URL'])}/{uuid.uuid4().hex}"
        fs.mkdir(path)
        return path


# Every class that the installed release has.
globals().update({f"Test{name}": type(f"Test{name}", (tests, Fixtures), {})
                  for name, tests in vars(abstract).items() if name.startswith("Abstract") and name.endswith("Tests")})
