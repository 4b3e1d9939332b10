"""The operations behind the commands. They compose the stages; `miscast` itself exports them."""
