"""Blinded rating by people: the sample, the web app and the offline packet."""
