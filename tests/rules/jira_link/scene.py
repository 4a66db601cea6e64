import json

import pytest

from tests.support import check

both_kinds = pytest.mark.parametrize("jira", ["cloud", "data_center"], indirect=True)


def project(stage, files=None, name="acme/widgets", mode="enforce", **options):
    configuration = {"mode": mode, "rules": {"jira_link": {"projects": ["GEAR"], **options}}}
    return stage.repository(json.dumps(configuration), files, name)


def verdict(pr):
    return check(pr.repository, pr.head_sha)
