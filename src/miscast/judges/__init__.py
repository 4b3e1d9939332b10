"""One file a judge, each behind the protocol in `protocol.py`."""
