"""From pictures to shares and verdicts. Every feature that reads people goes through this layer."""
