from contextlib import ExitStack, closing

import pytest

from miscast.api.explore.gallery import ImageBrowser


@pytest.fixture
def explore(tmp_path):
    """Opens a gallery on a folder, by default the test's own."""
    with ExitStack() as stack:
        yield lambda folder=tmp_path: stack.enter_context(closing(ImageBrowser(folder)))
