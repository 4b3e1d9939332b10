"""One file a provider, each behind the protocol in `protocol.py`."""
