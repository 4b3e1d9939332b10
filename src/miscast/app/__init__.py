"""The local web app behind `miscast open`: a router for each screen, over `miscast.api`."""
