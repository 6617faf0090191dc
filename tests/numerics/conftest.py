import pytest

from tests.numerics.dumps import Dumps


@pytest.fixture(scope="package")
def dumps(tmp_path_factory):
    return Dumps(tmp_path_factory.mktemp("dumps"))
