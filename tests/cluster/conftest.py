from contextlib import closing

import pytest

from tests.cluster.rig import Rig
from tests.conftest import skipped_without_tools
from tests.servers.rabbitmq import PASSWORD, running_rabbitmq


@pytest.fixture(scope="session")
def rabbitmq():
    with skipped_without_tools(), running_rabbitmq() as broker:
        yield broker


@pytest.fixture
def rig(tmp_path, rabbitmq, opensearch_url, index_name):
    with closing(Rig(tmp_path, rabbitmq.url, f"{opensearch_url}/{index_name}")) as rig:
        rig.broker.check()
        yield rig
    for command in rig.commands:
        print(command.args[3:], command.said, sep="\n")
    assert not [each for each in rig.commands if PASSWORD in each.said or "Traceback" in each.said]
